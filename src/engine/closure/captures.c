/* Work between the begin and the end of a stream capture runs at each launch of its graph, and not
 * where it stands. So a capture stays or goes as a whole, but for its launches. A stream joins it
 * by waiting for an event that was recorded inside. */
#include "engine/closure/tracing.h"

static uint32_t open_capture_of(const struct tracing *t, uint32_t object)
{
	uint32_t capture = t->objects.at[object].capture;

	return capture != NO_CAPTURE && t->captures.at[capture].is_open ? capture : NO_CAPTURE;
}

static bool begin_capture(struct tracing *t, uint32_t stream)
{
	t->capture = t->objects.at[stream].capture = (uint32_t)t->captures.len;
	return vec_push(&t->captures, t->err,
			(struct stream_capture){
				.begin = t->event, .stream = stream, .is_open = true }) &&
	       vec_push(&t->open_captures, t->err, t->capture);
}

bool find_capture(struct tracing *t)
{
	bool begins = t->record->call && t->record->call->effect == EFFECT_BEGIN_CAPTURE &&
		      record_stream_capture(t->record) == EFFECT_BEGIN_CAPTURE;
	uint64_t value;

	t->capture = NO_CAPTURE;
	if (!begins && (!t->open_captures.len || t->record->effect == EFFECT_IGNORED ||
			t->record->effect == EFFECT_QUERY))
		return true;
	if (!record_number(t->record, FIELD_STREAM, &value))
		return true;

	uint32_t stream = object_of(t, FIELD_STREAM, value);
	if (stream == NO_OBJECT)
		return false;
	t->capture = open_capture_of(t, stream);
	if (t->capture != NO_CAPTURE)
		return true;
	if (begins)
		return begin_capture(t, stream);
	if (t->record->effect != EFFECT_STREAM_WAIT ||
	    !record_number(t->record, FIELD_EVENT, &value))
		return true;

	uint32_t event = object_of(t, FIELD_EVENT, value);
	if (event != NO_OBJECT)
		t->capture = t->objects.at[stream].capture = open_capture_of(t, event);
	return event != NO_OBJECT;
}

static void end_capture(struct tracing *t)
{
	t->captures.at[t->capture].is_open = false;
	vec_each(open, &t->open_captures)
		if (*open == t->capture)
			*open = t->open_captures.at[--t->open_captures.len];
}

static bool trace_inner_record(struct tracing *t)
{
	struct stream_capture *capture = &t->captures.at[t->capture];
	bool is_launch = t->record->effect == EFFECT_LAUNCH;

	capture->has_chosen_record |= t->is_chosen;
	capture->has_chosen_launch |= t->is_chosen && is_launch;
	if (!needs(t, t->event == capture->begin ? t->capture_mode : capture->begin))
		return false;
	if (is_launch)
		return vec_push(
			&t->capture_launches, t->err,
			(struct capture_launch){ .event = t->event, .capture = t->capture });
	if (t->record->effect == EFFECT_END_CAPTURE) {
		uint32_t stream = object_used(t, FIELD_STREAM);

		if (stream == NO_OBJECT)
			return false;
		if (stream == capture->stream)
			end_capture(t);
	}
	return need_graph_add(&t->graph, capture->begin, t->event, t->err);
}

/* The mode says which calls a capture permits, such as allocations. */
static bool trace_mode(struct tracing *t)
{
	uint64_t before = t->capture_mode;

	vec_each(open, &t->open_captures)
		if (!need_graph_add(&t->graph, t->captures.at[*open].begin, t->event, t->err))
			return false;
	if (t->open_captures.len)
		return true;
	t->capture_mode = t->event;
	return needs(t, before);
}

static bool trace_graph_launch(struct tracing *t)
{
	uint32_t exec = object_used(t, FIELD_EXEC);

	if (exec == NO_OBJECT)
		return false;

	struct capture_launch launch = { .event = t->event,
					 .capture = t->objects.at[exec].capture,
					 .is_of_graph = true };
	return launch.capture == NO_CAPTURE || vec_push(&t->capture_launches, t->err, launch);
}

bool trace_capture(struct tracing *t)
{
	if (t->record->call == capture_mode_call)
		return trace_mode(t);
	if (t->record->effect == EFFECT_GRAPH_LAUNCH && !trace_graph_launch(t))
		return false;
	return t->capture == NO_CAPTURE || trace_inner_record(t);
}

bool keep_captured_launches(struct tracing *t)
{
	vec_each(launch, &t->capture_launches) {
		const struct stream_capture *capture = &t->captures.at[launch->capture];

		if (!launch->is_of_graph && !capture->has_chosen_launch &&
		    !need_graph_add(&t->graph, capture->begin, launch->event, t->err))
			return false;
	}
	return need_graph_close(&t->graph, t->err);
}

/* What is chosen inside a capture would never run unless some launch of its graph stays. */
bool keep_graph_launches(struct tracing *t)
{
	vec_each(launch, &t->capture_launches)
		if (launch->is_of_graph && need_graph_keeps(&t->graph, launch->event))
			t->captures.at[launch->capture].is_launched = true;
	vec_each(launch, &t->capture_launches) {
		const struct stream_capture *capture = &t->captures.at[launch->capture];

		if (launch->is_of_graph && capture->has_chosen_record && !capture->is_launched)
			need_graph_keep(&t->graph, launch->event);
	}
	return need_graph_close(&t->graph, t->err);
}
