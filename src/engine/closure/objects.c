/* Streams, events, graphs and all else that a handle stands for. Handles recur, so a use belongs to
 * the latest creation. */
#include "engine/closure/tracing.h"

static const struct object unknown = { .made_by = NO_EVENT,
				       .changed_by = NO_EVENT,
				       .recorded_by = NO_EVENT,
				       .finished_by = NO_EVENT,
				       .owner = NO_OBJECT,
				       .capture = NO_CAPTURE };

uint32_t object_of(struct tracing *t, enum field_type type, uint64_t value)
{
	uint64_t key[] = { type, value };
	size_t number;

	if (!table_add(&t->handles, SPAN_OF_OBJECT(key), &number, t->err) ||
	    (number == t->objects.len && !vec_push(&t->objects, t->err, unknown)))
		return NO_OBJECT;
	return (uint32_t)number;
}

uint32_t object_used(struct tracing *t, enum field_type type)
{
	const struct handle *handle = operands_handle(&t->operands, type);

	return object_of(t, type, handle ? handle->value : 0);
}

static bool ends_its_handle(const struct record *record)
{
	return record->effect == EFFECT_DESTROY_STREAM || record->effect == EFFECT_DESTROY_EVENT ||
	       record->effect == EFFECT_DESTROY_HANDLE || record->effect == EFFECT_UNLOAD_MODULE;
}

/* The type of the handle whose object the record changes for later calls, or FIELD_NONE. */
static enum field_type type_changed(const struct tracing *t)
{
	static const enum field_type of_graphs[] = { FIELD_EXEC, FIELD_GRAPH, FIELD_NODE };

	if (t->record->effect == EFFECT_SETTING)
		return FIELD_STREAM;
	if (t->record->effect == EFFECT_OTHER)
		return FIELD_LINK;
	if (t->record->effect != EFFECT_GRAPH_BUILD)
		return FIELD_NONE;
	vec_each(handle, &t->operands.handles)
		if (handle->is_new && handle->type == FIELD_GRAPH)
			return FIELD_NONE;
	for (size_t i = 0; i < COUNT_OF(of_graphs); i++)
		if (operands_handle(&t->operands, of_graphs[i]))
			return of_graphs[i];
	return FIELD_NONE;
}

/* A change to a node is one to its graph. */
static bool trace_change(struct tracing *t)
{
	enum field_type type = type_changed(t);

	if (!operands_handle(&t->operands, type))
		return true;

	uint32_t number = object_used(t, type);
	if (number == NO_OBJECT)
		return false;
	if (type == FIELD_NODE && t->objects.at[number].owner != NO_OBJECT)
		number = t->objects.at[number].owner;

	struct object *changed = &t->objects.at[number];
	uint64_t before = changed->changed_by;
	if (before != NO_EVENT)
		changed->changed_by = t->event;
	return needs(t, before);
}

static bool trace_use(struct tracing *t, const struct handle *handle, bool *is_lacking)
{
	uint32_t number = object_of(t, handle->type, handle->value);
	bool ends = ends_its_handle(t->record) ||
		    (t->record->effect == EFFECT_FREE && handle->type == FIELD_PHYSICAL);

	if (number == NO_OBJECT)
		return false;

	struct object used = t->objects.at[number];
	*is_lacking |= used.made_by == NO_EVENT;
	if (ends)
		t->objects.at[number] = unknown;
	return needs(t, used.changed_by) &&
	       (!ends || need_graph_add(&t->graph, used.made_by, t->event, t->err));
}

static bool trace_creation(struct tracing *t, const struct handle *handle)
{
	uint32_t graph = object_used(t, FIELD_GRAPH);
	uint32_t number = graph == NO_OBJECT ? graph : object_of(t, handle->type, handle->value);

	if (number == NO_OBJECT)
		return false;

	struct object made = unknown;
	made.made_by = made.changed_by = t->event;
	if (handle->type == FIELD_NODE)
		made.owner = graph;
	else if (t->record->effect == EFFECT_END_CAPTURE)
		made.capture = t->capture;
	else
		made.capture = t->objects.at[graph].capture;
	t->objects.at[number] = made;
	return true;
}

bool trace_handles(struct tracing *t, bool *is_lacking_ret)
{
	vec_each(handle, &t->operands.handles)
		if (!handle->is_new && !trace_use(t, handle, is_lacking_ret))
			return false;
	if (!trace_change(t))
		return false;
	vec_each(handle, &t->operands.handles)
		if (handle->is_new && !trace_creation(t, handle))
			return false;
	return true;
}
