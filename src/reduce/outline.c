#include "reduce/outline.h"

#include "base/activity.h"
#include "capture/address_space.h"
#include "capture/operands.h"
#include "capture/ordered.h"
#include "reduce/sighting.h"

struct outlining {
	struct outline *outline;
	struct fault_site site;
	struct operands operands;
	struct address_space memory;
	VEC(struct allocation) allocations; /* all so far */
	/* The streams and events that have joined a stream capture since none was open: */
	struct table joined;
	size_t open_captures;
	struct error *err;
};

static bool has_joined(const struct outlining *o, const struct record *record, enum field_type type)
{
	uint64_t key[] = { type, 0 };

	return record_number(record, type, &key[1]) && table_has(&o->joined, SPAN_OF_OBJECT(key));
}

static bool join(struct outlining *o, const struct record *record, enum field_type type)
{
	uint64_t key[] = { type, 0 };

	record_number(record, type, &key[1]);
	return table_insert(&o->joined, SPAN_OF_OBJECT(key), o->err);
}

/* A stream joins a capture by waiting for an event that was recorded inside. */
static bool follow_captures(struct outlining *o, const struct record *record, bool *is_inside_ret)
{
	enum effect effect = record_stream_capture(record);
	bool joins = effect == EFFECT_BEGIN_CAPTURE ||
		     (record->effect == EFFECT_STREAM_WAIT && has_joined(o, record, FIELD_EVENT));

	o->open_captures += effect == EFFECT_BEGIN_CAPTURE;
	*is_inside_ret = joins || (o->open_captures && has_joined(o, record, FIELD_STREAM));
	if (joins)
		return join(o, record, FIELD_STREAM);
	if (*is_inside_ret && effect == EFFECT_END_CAPTURE && !--o->open_captures)
		table_free(&o->joined);
	return !*is_inside_ret || record->effect != EFFECT_RECORD_EVENT ||
	       join(o, record, FIELD_EVENT);
}

static bool is_work(enum effect effect)
{
	return (effect >= EFFECT_UPLOAD && effect <= EFFECT_LAUNCH) ||
	       effect == EFFECT_GRAPH_LAUNCH;
}

static enum step_class class_of(const struct record *record, bool is_captured)
{
	const struct field *buffer = record_copied_buffer(record);

	if (!record->call || !record->understood)
		return STEP_UNKNOWN;
	if (record->effect == EFFECT_QUERY || record->effect == EFFECT_IGNORED)
		return STEP_QUERY;
	if (is_captured)
		return record->effect == EFFECT_LAUNCH ? STEP_CAPTURED_LAUNCH : STEP_CAPTURED;
	if (buffer && buffer->use == USE_EXPECTED)
		return STEP_DOWNLOAD;
	return is_work(record->effect) ? STEP_WORK : STEP_SETUP;
}

static bool add_touches(struct outlining *o, const struct record *record)
{
	struct outline *outline = o->outline;
	uint64_t len;

	if (!is_work(record->effect) && record->effect != EFFECT_GRAPH_BUILD)
		return true;
	record_number(record, FIELD_LENGTH, &len);
	vec_each(pointer, &o->operands.pointers) {
		const struct allocation *holder = address_space_find(&o->memory, pointer->address);
		bool is_argument = pointer->argument != NO_ARGUMENT;

		if (!holder)
			continue;
		/* A copy of rows or of an array has no length, and may reach far. */
		if (!ranges_add(&outline->touches, pointer->address,
				is_argument ? 1
				: len       ? len
					    : holder->addresses.to - pointer->address,
				o->err) ||
		    (is_argument && !vec_push(&outline->bounds, o->err, pointer->address)))
			return false;
	}
	return true;
}

static void pin_if_freed(struct outlining *o, uint64_t address)
{
	if (address_space_find(&o->memory, address))
		return;
	for (size_t i = o->allocations.len; i--;) {
		const struct allocation *freed = &o->allocations.at[i];
		struct step *maker;

		if (address < freed->addresses.from || address >= freed->addresses.to)
			continue;
		if ((maker = outline_step(o->outline, freed->made_by)))
			maker->is_pinned = true;
		return;
	}
}

static bool follow_memory(struct outlining *o, const struct record *record, uint64_t event)
{
	struct memory_change change;

	if (event == o->site.event) {
		pin_if_freed(o, o->site.address);
		vec_each(pointer, &o->operands.pointers)
			pin_if_freed(o, pointer->address);
	}
	if (!address_space_apply(&o->memory, record, &change, o->err))
		return false;
	return !change.made.to ||
	       (vec_push(&o->allocations, o->err,
			 (struct allocation){ .addresses = change.made, .made_by = event }) &&
		vec_push(&o->outline->bounds, o->err, change.made.from) &&
		vec_push(&o->outline->bounds, o->err, change.made.to));
}

static bool add_step(void *context, const struct record *record, struct error *err)
{
	struct outlining *o = context;
	struct step step = { .event = record_sequence(record->bytes),
			     .distance = UNRELATED,
			     .launches_graph = record->effect == EFFECT_GRAPH_LAUNCH };
	bool is_captured;

	if (!operands_read(record, &o->operands, err) ||
	    !follow_captures(o, record, &is_captured) || !add_touches(o, record) ||
	    !follow_memory(o, record, step.event))
		return false;
	vec_each(field, &record->fields)
		if (field->type == FIELD_NAME && USE_BIT(field->use) & USES_OF_KERNELS)
			step.kernel = kernel_id(field_name(record, field));
	step.class = (uint8_t)class_of(record, is_captured);
	step.is_in_graph =
		(is_captured && is_work(record->effect)) || record->effect == EFFECT_GRAPH_BUILD;
	step.end_of_touches = o->outline->touches.len;
	return vec_push(&o->outline->steps, err, step);
}

bool outline_read(const struct events *events, struct fault_site site, struct outline *outline_ret,
		  struct error *err)
{
	struct outlining o = { .outline = outline_ret, .site = site, .err = err };
	struct record_visitor visitor = { .each = add_step,
					  .context = &o,
					  .omits_arguments = true };

	activity_begin("reading events", events->whole_len);

	bool ok = log_decode_in_order(events, visitor, err);
	vec_each(allocation, &o.allocations)
		ok = ok && vec_push(&outline_ret->memory, err, allocation->addresses);
	ranges_join(&outline_ret->memory);
	vec_sort(&outline_ret->bounds, number_order);
	operands_free(&o.operands);
	address_space_free(&o.memory);
	free(o.allocations.at);
	table_free(&o.joined);
	return ok;
}

static int by_event(const void *a, const void *b)
{
	return order_of(((const struct step *)a)->event, ((const struct step *)b)->event);
}

struct step *outline_step(const struct outline *outline, uint64_t event)
{
	size_t at = vec_first_from(&outline->steps, &(struct step){ .event = event }, by_event);

	return at < outline->steps.len && outline->steps.at[at].event == event
		       ? &outline->steps.at[at]
		       : NULL;
}

void outline_free(struct outline *outline)
{
	free(outline->steps.at);
	free(outline->touches.at);
	free(outline->bounds.at);
	free(outline->memory.at);
	*outline = (struct outline){ 0 };
}
