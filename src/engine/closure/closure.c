#include "base/activity.h"
#include "base/number_list.h"
#include "capture/ordered.h"
#include "engine/closure/tracing.h"

#include <inttypes.h>

#define NO_DEVICE UINT64_MAX

/* Whether another record may come to need it. The needs of the rest, which is most of a log, matter
 * only if they are chosen. */
static bool may_be_needed(const struct tracing *t)
{
	uint64_t number;

	if (t->capture != NO_CAPTURE)
		return true;
	switch (t->record->effect) {
	case EFFECT_SET_DEVICE:
		return !record_number(t->record, FIELD_DEVICE, &number) || number != t->device;
	case EFFECT_OTHER:
		return record_number(t->record, FIELD_LINK, &number);
	case EFFECT_IGNORED:
	case EFFECT_QUERY:
	case EFFECT_REFUSED:
	case EFFECT_UPLOAD:
	case EFFECT_DOWNLOAD:
	case EFFECT_DEVICE_COPY:
	case EFFECT_COPY:
	case EFFECT_MEMSET:
	case EFFECT_WRITE_VALUE:
	case EFFECT_LAUNCH:
	case EFFECT_STREAM_WAIT:
		return false;
	default:
		return true;
	}
}

/* The current device, and the settings that belong to no one stream. */
static bool trace_settings(struct tracing *t)
{
	const struct record *record = t->record;
	uint64_t device;

	if (record->effect == EFFECT_SET_DEVICE && record_number(record, FIELD_DEVICE, &device)) {
		if (device != t->device)
			t->device_set_by = t->event;
		t->device = device;
		return true;
	}
	if (record->effect == EFFECT_FREE || record->effect == EFFECT_DESTROY_STREAM ||
	    record->effect == EFFECT_DESTROY_EVENT)
		return true;
	if (!needs(t, t->device_set_by) || !needs(t, t->setting))
		return false;
	if (record->effect == EFFECT_SETTING && record->call != capture_mode_call &&
	    !operands_handle(&t->operands, FIELD_STREAM))
		t->setting = t->event;
	return true;
}

/* What a record lacks may have come from an earlier one that is not understood. */
static bool trace_doubts(struct tracing *t, bool is_lacking)
{
	bool is_unknown = !t->record->call || !t->record->understood ||
			  (t->record->effect == EFFECT_LAUNCH && t->operands.has_unknown_bytes);
	struct numbered_event doubt = { .event = t->event,
					.number = is_unknown ? t->event : t->first_unknown };

	return !(is_unknown || is_lacking) || doubt.number == NO_EVENT ||
	       vec_push(&t->doubts, t->err, doubt);
}

static bool trace_needs(struct tracing *t)
{
	struct memory_change change;
	bool is_lacking = false;

	if (!operands_read(t->record, &t->operands, t->err))
		return false;
	if (t->record->effect == EFFECT_IGNORED && t->capture == NO_CAPTURE)
		return trace_doubts(t, false);
	return trace_settings(t) && trace_pointers(t, &is_lacking) && trace_waits(t) &&
	       trace_capture(t) && trace_handles(t, &is_lacking) && trace_names(t) &&
	       trace_doubts(t, is_lacking) &&
	       address_space_apply(&t->memory, t->record, &change, t->err) &&
	       need_graph_add(&t->graph, change.ended, t->event, t->err);
}

static bool refuse_disorder(const struct tracing *t, uint64_t event)
{
	return fail(t->err, ST_REFUSED,
		    "event %" PRIu64 " is %s, so what later events rely on is not known",
		    event < t->event ? event : t->event,
		    event < t->event ? "there twice" : "missing");
}

/* t->event is the number that the record should have, or NO_EVENT once one has had another. */
static bool trace_record(void *context, const struct record *record, struct error *err)
{
	struct tracing *t = context;
	const struct ranges *chosen = t->request->chosen;
	uint64_t event = record_sequence(record->bytes);

	(void)err;
	if (t->event > t->request->last)
		return true;
	if (event != t->event) {
		if (min_size(event, t->event) < chosen->at[chosen->len - 1].to)
			return refuse_disorder(t, event);
		/* A number that is there twice cannot stay. */
		t->graph.count = min_size(event, t->event) - t->graph.first;
		t->event = NO_EVENT;
		return true;
	}
	t->record = record;
	t->is_chosen = ranges_hold(chosen, event);
	if (t->is_chosen)
		need_graph_keep(&t->graph, event);
	if (!find_capture(t))
		return false;
	if (t->is_chosen || may_be_needed(t)) {
		if (!trace_needs(t))
			return false;
	} else if (record_copied_buffer(record)) {
		t->unchosen_copy = event;
	}
	if ((!record->call || !record->understood) && t->first_unknown == NO_EVENT)
		t->first_unknown = event;
	t->event++;
	return true;
}

static bool refuse_doubts(const struct tracing *t)
{
	vec_each(doubt, &t->doubts) {
		if (!need_graph_keeps(&t->graph, doubt->event))
			continue;
		if (doubt->number == doubt->event)
			return fail(t->err, ST_REFUSED,
				    "event %" PRIu64
				    " has a layout that the tables lack, so what it "
				    "relies on is not known",
				    doubt->event);
		return fail(t->err, ST_REFUSED,
			    "what event %" PRIu64 " relies on is not known: it has a pointer or a "
			    "handle that may come from event %zu, whose layout the tables lack",
			    doubt->event, doubt->number);
	}
	return true;
}

static bool trace_log(struct tracing *t)
{
	const struct closure_request *request = t->request;
	const struct ranges *chosen = request->chosen;
	struct record_visitor visitor = { .each = trace_record,
					  .context = t,
					  .omits_arguments = true };

	activity_begin("choosing events", request->events->whole_len);
	if (!log_decode_in_order(request->events, visitor, t->err))
		return false;
	if (t->event >= chosen->at[chosen->len - 1].to)
		return true;
	error_set(t->err, ST_REFUSED, "event %zu lies behind the trailer, where replay stops",
		  chosen->at[chosen->len - 1].to - 1);
	return tree_blame(request->events->tree, request->events->process->events, t->err);
}

static void tracing_free(struct tracing *t)
{
	need_graph_free(&t->graph);
	operands_free(&t->operands);
	address_space_free(&t->memory);
	table_free(&t->handles);
	table_free(&t->lookups);
	free(t->objects.at);
	free(t->captures.at);
	free(t->open_captures.at);
	free(t->capture_launches.at);
	free(t->lookup_is_kept.at);
	free(t->lookup_users.at);
	free(t->registrations.at);
	free(t->doubts.at);
}

bool closure_find(const struct closure_request *request, struct ranges *kept_ret, struct error *err)
{
	const struct events *events = request->events;
	struct tracing t = { .request = request,
			     .event = events->first_sequence,
			     .device = NO_DEVICE,
			     .device_set_by = NO_EVENT,
			     .setting = NO_EVENT,
			     .capture_mode = NO_EVENT,
			     .device_finished_by = NO_EVENT,
			     .unchosen_copy = NO_EVENT,
			     .first_unknown = NO_EVENT,
			     .err = err };

	if (!need_graph_start(&t.graph, events->first_sequence, events->records, err) ||
	    !trace_log(&t)) {
		tracing_free(&t);
		return false;
	}

	bool ok = (keep_captured_launches(&t) && keep_graph_launches(&t) && refuse_doubts(&t)) ||
		  tree_blame(events->tree, events->process->events, err);
	ok = ok && keep_fat_binaries(&t);
	for (uint64_t i = 0; ok && i < t.graph.count; i++)
		ok = !t.graph.is_kept[i] || number_list_append(kept_ret, t.graph.first + i, err);
	tracing_free(&t);
	return ok;
}
