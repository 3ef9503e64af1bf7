/* --only-events. This does not work out what a record relies on. It plays the log twice side by
 * side, whole and with only the records that stay. In both, each of those must meet the same
 * allocations, the same objects with the same history, and the same device and stream capture. */
#include "capture/address_space.h"
#include "capture/allocations.h"
#include "capture/operands.h"
#include "capture/ordered.h"
#include "compare/session.h"

#include <inttypes.h>

/* An object is known by a hash of the events that made it what it is; 0 if there is none. */
struct model_object {
	uint64_t history;
	uint64_t capture; /* of a stream or an event: 1 + the begin of the open one that it is in */
	bool has_chosen_launch, has_other_launch, lost_launch; /* of a capture */
	uint64_t owner; /* the handle of a node's graph, or of the stream that a capture began on */
};

struct model {
	struct address_space memory;
	struct table handles;
	VEC(struct model_object) objects;
	uint64_t device, settings;
};

struct choice_check {
	const struct session *s;
	const struct process_pair *process;
	const struct record *record;
	uint64_t event;
	bool is_chosen, stays;
	struct operands operands;
	struct model whole, kept;
	bool ok; /* false after an error, or at the first difference */
	struct error *err;
};

/* The object that holds all that went into a stream capture has this type, and the begin for its
 * handle. */
#define OF_CAPTURE FIELD_NONE

static uint64_t chained(uint64_t history, uint64_t more)
{
	struct digest digest = { { 0 } };

	digest_add_number(&digest, history);
	digest_add_number(&digest, more);
	return le64(digest.bytes) | 1;
}

static struct model_object get(const struct model *m, enum field_type type, uint64_t value)
{
	uint64_t key[] = { type, value };
	size_t number = table_find(&m->handles, SPAN_OF_OBJECT(key));

	return number == NOT_IN_TABLE ? (struct model_object){ 0 } : m->objects.at[number];
}

static void put(struct choice_check *c, struct model *m, enum field_type type, uint64_t value,
		struct model_object object)
{
	uint64_t key[] = { type, value };
	size_t number;

	c->ok = c->ok && table_add(&m->handles, SPAN_OF_OBJECT(key), &number, c->err) &&
		(number < m->objects.len || vec_push(&m->objects, c->err, object));
	if (c->ok)
		m->objects.at[number] = object;
}

static void change(struct choice_check *c, struct model *m, enum field_type type, uint64_t value,
		   uint64_t how)
{
	struct model_object object = get(m, type, value);

	if (!object.history)
		return;
	object.history = chained(object.history, how);
	put(c, m, type, value, object);
}

static uint64_t handle_of(const struct choice_check *c, enum field_type type)
{
	const struct handle *handle = operands_handle(&c->operands, type);

	return handle ? handle->value : 0;
}

static uint64_t capture_in(const struct choice_check *c, const struct model *m,
			   enum field_type type)
{
	uint64_t capture = get(m, type, handle_of(c, type)).capture;

	return get(m, OF_CAPTURE, capture).history ? capture : 0;
}

/* The stream capture that the record lies in, or joins its stream to. */
static uint64_t capture_of(const struct choice_check *c, const struct model *m)
{
	uint64_t capture = capture_in(c, m, FIELD_STREAM);

	if (c->record->effect == EFFECT_QUERY)
		return 0;
	if (!capture && record_stream_capture(c->record) == EFFECT_BEGIN_CAPTURE)
		return c->event + 1;
	return !capture && c->record->effect == EFFECT_STREAM_WAIT ? capture_in(c, m, FIELD_EVENT)
								   : capture;
}

static void put_in_capture(struct choice_check *c, struct model *m, enum field_type type,
			   uint64_t capture)
{
	struct model_object object = get(m, type, handle_of(c, type));

	object.capture = capture;
	put(c, m, type, handle_of(c, type), object);
}

/* Returns the history of the capture if the record ends one. Launches are no part of that. */
static uint64_t play_capture(struct choice_check *c, struct model *m)
{
	uint64_t capture = capture_of(c, m);
	struct model_object inside = get(m, OF_CAPTURE, capture);

	if (capture)
		put_in_capture(c, m, FIELD_STREAM, capture);
	if (c->record->effect == EFFECT_RECORD_EVENT)
		put_in_capture(c, m, FIELD_EVENT, capture);
	if (!capture)
		return 0;
	if (c->record->effect == EFFECT_LAUNCH) {
		inside.has_chosen_launch |= c->is_chosen;
		inside.has_other_launch |= c->stays && !c->is_chosen;
		inside.lost_launch |= !c->stays;
		put(c, m, OF_CAPTURE, capture, inside);
		return 0;
	}
	if (!inside.history)
		inside.owner = handle_of(c, FIELD_STREAM);
	inside.history = chained(inside.history, c->event);

	bool ends = c->record->effect == EFFECT_END_CAPTURE &&
		    inside.owner == handle_of(c, FIELD_STREAM);
	put(c, m, OF_CAPTURE, capture, ends ? (struct model_object){ 0 } : inside);
	return ends ? inside.history : 0;
}

static void play_changes(struct choice_check *c, struct model *m)
{
	enum effect effect = c->record->effect;
	uint64_t graph = handle_of(c, FIELD_GRAPH), exec = handle_of(c, FIELD_EXEC), ignored;

	if (effect == EFFECT_SET_DEVICE)
		record_number(c->record, FIELD_DEVICE, &m->device);
	else if (effect == EFFECT_SETTING && handle_of(c, FIELD_STREAM))
		change(c, m, FIELD_STREAM, handle_of(c, FIELD_STREAM), c->event);
	else if (effect == EFFECT_SETTING && c->record->call != capture_mode_call)
		m->settings = chained(m->settings, c->event);
	else if (effect == EFFECT_OTHER)
		change(c, m, FIELD_LINK, handle_of(c, FIELD_LINK), c->event);
	else if (effect == EFFECT_GRAPH_BUILD && exec)
		change(c, m, FIELD_EXEC, exec, c->event);
	else if (effect == EFFECT_GRAPH_BUILD &&
		 !record_number(c->record, FIELD_NEW_GRAPH, &ignored))
		change(c, m, FIELD_GRAPH,
		       graph ? graph : get(m, FIELD_NODE, handle_of(c, FIELD_NODE)).owner,
		       c->event);
}

static bool destroys(const struct choice_check *c, const struct handle *handle)
{
	enum effect effect = c->record->effect;

	return effect == EFFECT_DESTROY_STREAM || effect == EFFECT_DESTROY_EVENT ||
	       effect == EFFECT_DESTROY_HANDLE || effect == EFFECT_UNLOAD_MODULE ||
	       (effect == EFFECT_FREE && handle->type == FIELD_PHYSICAL);
}

static void play(struct choice_check *c, struct model *m)
{
	uint64_t captured = play_capture(c, m), graph = handle_of(c, FIELD_GRAPH);
	struct model_object made = {
		.history =
			chained(captured ? captured : get(m, FIELD_GRAPH, graph).history, c->event),
		.owner = graph
	};

	play_changes(c, m);
	vec_each(handle, &c->operands.handles)
		if (handle->is_new || destroys(c, handle))
			put(c, m, handle->type, handle->value,
			    handle->is_new ? made : (struct model_object){ 0 });
	c->ok = c->ok &&
		address_space_apply(&m->memory, c->record, &(struct memory_change){ 0 }, c->err);
}

static void require(struct choice_check *c, bool holds, const char *otherwise)
{
	c->ok = c->ok &&
		(holds || fail(c->err, ST_CORRUPT, "record %" PRIu64 ": %s", c->event, otherwise));
}

static bool leads_to_the_same(const struct choice_check *c, uint64_t address)
{
	const struct allocation *was = address_space_find(&c->whole.memory, address);
	const struct allocation *is = address_space_find(&c->kept.memory, address);

	return was && is ? was->changed_by == is->changed_by : was == is;
}

static bool check_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct choice_check *c = context;

	(void)offset;
	(void)err;
	for (size_t at = 0; span_holds(chunk, at, POINTER_SIZE); at += POINTER_SIZE)
		if (looks_like_address(le64(chunk.data + at)))
			require(c, leads_to_the_same(c, le64(chunk.data + at)),
				"an allocation that its buffer points into is gone");
	return true;
}

static void check_memory(struct choice_check *c, bool is_in_graph)
{
	vec_each(pointer, &c->operands.pointers)
		require(c,
			(pointer->is_host_side && !is_in_graph) ||
				leads_to_the_same(c, pointer->address),
			"a pointer of it no longer leads to the same allocation");
	vec_each(field, &c->record->fields) {
		size_t file = USE_BIT(field->use) & USES_OF_INPUT
				      ? field_target(&c->process->events, c->record, field)
				      : NO_FILE;

		if (c->ok && file != NO_FILE &&
		    !tree_stream(&c->s->old->tree, entry_of(c->s->old, file), 0, check_chunk, c,
				 c->err))
			c->ok = false;
	}
}

/* Whether it does nothing that another record could rely on, unless it is inside a capture. */
static bool is_only_work(enum effect effect)
{
	return effect == EFFECT_QUERY || (effect >= EFFECT_UPLOAD && effect <= EFFECT_LAUNCH);
}

static void check_kept(struct choice_check *c)
{
	enum effect effect = c->record->effect;
	uint64_t capture = capture_of(c, &c->whole);
	struct model_object inside = get(&c->whole, OF_CAPTURE, capture);
	bool needs_device = effect != EFFECT_SET_DEVICE && effect != EFFECT_FREE &&
			    effect != EFFECT_DESTROY_STREAM && effect != EFFECT_DESTROY_EVENT;

	require(c, c->is_chosen || capture || !is_only_work(effect),
		"it stays, though nothing relies on it");
	require(c, capture == capture_of(c, &c->kept),
		"it no longer lies in the same stream capture");
	require(c,
		!needs_device || (c->whole.device == c->kept.device &&
				  c->whole.settings == c->kept.settings),
		"it no longer has the same device and settings");
	vec_each(handle, &c->operands.handles)
		require(c,
			handle->is_new ||
				get(&c->whole, handle->type, handle->value).history ==
					get(&c->kept, handle->type, handle->value).history,
			"a handle of it no longer stands for the same");
	require(c,
		effect != EFFECT_END_CAPTURE ||
			(inside.has_chosen_launch ? !inside.has_other_launch : !inside.lost_launch),
		"its stream capture keeps other launches than it should");
	check_memory(c, capture || effect == EFFECT_GRAPH_BUILD);
}

/* A range that stays live would catch later pointers. Without the end of a capture, replay's last
 * wait is fatal. */
static void check_dropped(struct choice_check *c)
{
	uint64_t address;

	if (c->record->effect == EFFECT_FREE && c->event < c->process->last_sequence &&
	    record_number(c->record, FIELD_FREES, &address)) {
		const struct allocation *live = address_space_find(&c->kept.memory, address);

		require(c, !live || live->addresses.from != address,
			"it is gone, but what it frees stays");
	}
	require(c, c->record->effect != EFFECT_END_CAPTURE || !capture_of(c, &c->kept),
		"it is gone, but the begin of its stream capture stays");
}

static bool check_record(void *context, const struct record *record, struct error *err)
{
	struct choice_check *c = context;

	c->record = record;
	c->event = record_sequence(record->bytes);
	c->is_chosen = ranges_hold(&c->s->policy->cut.events, c->event);
	c->stays = process_keeps(c->process, c->event);
	require(c, c->stays || !c->is_chosen, "it is gone, though --only-events names it");
	if (record->effect == EFFECT_IGNORED && record_stream_capture(record) == EFFECT_IGNORED) {
		require(c, c->is_chosen || !c->stays, "it stays, though replay ignores it");
		return c->ok;
	}
	if (!c->stays && record->effect == EFFECT_QUERY)
		return c->ok;
	if (!operands_read(record, &c->operands, err))
		return false;
	if (c->stays)
		check_kept(c);
	else
		check_dropped(c);
	play(c, &c->whole);
	if (c->stays)
		play(c, &c->kept);
	return c->ok;
}

static void model_free(struct model *m)
{
	address_space_free(&m->memory);
	table_free(&m->handles);
	free(m->objects.at);
}

bool check_choice(const struct session *s, const struct process_pair *process, struct error *err)
{
	struct choice_check c = { .s = s, .process = process, .ok = true, .err = err };
	struct record_visitor visitor = { .each = check_record,
					  .context = &c,
					  .omits_arguments = true };
	bool ok = log_decode_in_order(&process->events, visitor, err);

	operands_free(&c.operands);
	model_free(&c.whole);
	model_free(&c.kept);
	return ok;
}
