/* Describes each record, with its pointers as replay translates them. */
#include "base/demangle.h"
#include "capture/address_space.h"
#include "capture/allocations.h"
#include "capture/operands.h"
#include "capture/ordered.h"
#include "list/readable.h"
#include "list/views.h"

#define SHORTEST_TEXT 4

struct event_walk {
	const struct event_view *view;
	const struct log_index *log;
	event_fn *each;
	void *context;
	bool has_ended;
	/* Under --address: the events that made its allocations, and their addresses. */
	struct ranges makers, addresses;

	struct address_space memory;
	struct operands operands;
	struct listed_event event;
	struct table kernels;
	VEC(const char *) kernel_texts;
	struct buf scratch;
	struct arena text, value_text;
	struct error *err;
};

static bool describe_kernel(struct event_walk *w, const struct record *record)
{
	size_t number;

	w->event.kernel = NULL;
	if (!record->fields.len || !(USE_BIT(record->fields.at->use) & USES_OF_KERNELS) ||
	    record->fields.at->type != FIELD_NAME)
		return true;

	struct span name = field_bytes(record, record->fields.at);
	if (!table_add(&w->kernels, name, &number, w->err))
		return false;
	if (number == w->kernel_texts.len &&
	    !(demangle(name, &w->scratch, w->err) &&
	      vec_push(&w->kernel_texts, w->err,
		       safe_copy(&w->text, buf_span(&w->scratch), w->err))))
		return false;
	return (w->event.kernel = w->kernel_texts.at[number]) != NULL;
}

static const char *role_name(enum field_type role)
{
	if (role == FIELD_READS || role == FIELD_WRITES)
		return role == FIELD_READS ? "reads" : "writes";
	return role == FIELD_FREES ? "frees" : "passes";
}

/* A listed pointer of a structure is found again among all its offsets. */
static bool is_repeat(const struct event_walk *w, const struct listed_pointer *pointer)
{
	for (size_t i = w->event.pointers.len;
	     i-- && w->event.pointers.at[i].argument == pointer->argument;)
		if (w->event.pointers.at[i].at == pointer->at)
			return true;
	return false;
}

/* Under --address, a word in its allocation counts as a pointer even after that is freed. */
static bool describe_pointer(struct event_walk *w, const struct pointer_operand *operand,
			     struct mut_span record)
{
	const struct allocation *allocation = address_space_find(&w->memory, operand->address);
	bool is_argument = operand->argument != NO_ARGUMENT;

	if (!allocation && !operand->is_declared && !ranges_hold(&w->addresses, operand->address))
		return true;

	struct listed_pointer pointer = {
		.role = role_name(operand->role),
		.address = operand->address,
		.allocation = allocation ? allocation->made_by : NO_NUMBER,
		.offset = allocation ? operand->address - allocation->addresses.from : 0,
		.argument = is_argument ? operand->argument : NO_NUMBER,
		.at = is_argument
			      ? operand->low_at - w->operands.arguments.at[operand->argument].from
			      : 0,
		.is_host_side = operand->is_host_side,
	};
	/* A small number in the place of a pointer is a value. */
	if (is_argument && !allocation && !looks_like_address(operand->address))
		return true;
	if (record.len) {
		mut_fill(mut_cut(record, operand->low_at, POINTER_SIZE / 2), 0);
		mut_fill(mut_cut(record, operand->high_at, POINTER_SIZE / 2), 0);
	}
	return (is_argument && !operand->is_declared && is_repeat(w, &pointer)) ||
	       vec_push(&w->event.pointers, w->err, pointer);
}

static bool describe_value(struct event_walk *w, size_t argument, struct span bytes,
			   struct span original)
{
	struct listed_value value = { .argument = argument, .bytes = bytes };
	struct span longest = { 0 };

	if (span_is_zero(bytes) && (!bytes.len || !span_is_zero(original)))
		return true;
	for (struct span rest = bytes, run; (run = next_readable(&rest, SHORTEST_TEXT)).len;)
		longest = run.len > longest.len ? run : longest;
	return (!longest.len || (value.text = safe_copy(&w->value_text, longest, w->err))) &&
	       vec_push(&w->event.values, w->err, value);
}

static bool describe_pointers_and_values(struct event_walk *w, const struct record *record)
{
	bool shows_values = w->view->request->policy->rules.want_values;

	w->scratch.len = w->event.pointers.len = w->event.values.len = 0;
	if (shows_values && !buf_append(&w->scratch, record->bytes, w->err))
		return false;
	vec_each(pointer, &w->operands.pointers)
		if (!describe_pointer(w, pointer, buf_mut(&w->scratch)))
			return false;
	arena_free(&w->value_text);
	for (size_t i = 0; shows_values && i < w->operands.arguments.len; i++) {
		struct range argument = w->operands.arguments.at[i];

		if (!describe_value(w, i, span_range(buf_span(&w->scratch), argument),
				    span_range(record->bytes, argument)))
			return false;
	}
	return true;
}

static bool describe_handles(struct event_walk *w)
{
	static const char *const types[] = {
		[FIELD_SYMBOL] = "variable",   [FIELD_STREAM] = "stream",
		[FIELD_EVENT] = "event",       [FIELD_MODULE] = "module",
		[FIELD_POOL] = "pool",         [FIELD_ARRAY] = "array",
		[FIELD_CONTEXT] = "context",   [FIELD_LINK] = "linker",
		[FIELD_PHYSICAL] = "physical", [FIELD_GRAPH] = "graph",
		[FIELD_EXEC] = "executable",   [FIELD_NODE] = "node",
	};
	const struct handle *stream = operands_handle(&w->operands, FIELD_STREAM);

	w->event.handles.len = 0;
	vec_each(handle, &w->operands.handles)
		if (handle != stream &&
		    !vec_push(&w->event.handles, w->err,
			      (struct listed_handle){ .type = types[handle->type],
						      .value = handle->value,
						      .is_new = handle->is_new }))
			return false;
	return true;
}

static bool describe_buffers(struct event_walk *w, const struct record *record)
{
	w->event.buffers.len = 0;
	vec_each(field, &record->fields) {
		size_t file = field->type == FIELD_DATA
				      ? field_target(&w->log->events, record, field)
				      : NO_FILE;

		if (file != NO_FILE &&
		    !vec_push(&w->event.buffers, w->err, index_entry(w->view->index, file)->size))
			return false;
	}
	return true;
}

static uint64_t number_or_none(const struct record *record, enum field_type role)
{
	uint64_t number;

	return record_number(record, role, &number) ? number : NO_NUMBER;
}

static bool describe(struct event_walk *w, const struct record *record)
{
	struct listed_event *e = &w->event;

	if (!operands_read(record, &w->operands, w->err))
		return false;
	e->new_number =
		w->view->listing->renumbers ? cut_number_of(&w->log->cut, e->number) : NO_NUMBER;
	e->id = record_id(record->bytes);
	e->call = record->call ? record->call->name : NULL;
	e->is_query = record->effect == EFFECT_QUERY || (record->effect == EFFECT_IGNORED &&
							 record->call && !w->operands.pointers.len);
	e->has_stream = record_number(record, FIELD_STREAM, &e->stream);
	e->has_geometry = record_geometry(record, e->geometry);
	e->device = record->effect == EFFECT_SET_DEVICE ? number_or_none(record, FIELD_DEVICE)
							: NO_NUMBER;
	e->length = number_or_none(record, FIELD_LENGTH);
	return describe_kernel(w, record) && describe_pointers_and_values(w, record) &&
	       describe_handles(w) && describe_buffers(w, record);
}

static bool is_of_address(const struct event_walk *w, const struct listed_pointer *pointer)
{
	return pointer->allocation == NO_NUMBER ? ranges_hold(&w->addresses, pointer->address)
						: ranges_hold(&w->makers, pointer->allocation);
}

/* Leaves only the pointers into the allocations of --address. Returns whether the event has to do
 * with those. */
static bool narrow_to_address(struct event_walk *w)
{
	size_t kept = 0;

	vec_each(pointer, &w->event.pointers)
		if (is_of_address(w, pointer))
			w->event.pointers.at[kept++] = *pointer;
	w->event.pointers.len = kept;
	w->event.is_query = false;
	return kept || ranges_hold(&w->makers, w->event.number);
}

static bool walk_record(void *context, const struct record *record, struct error *err)
{
	struct event_walk *w = context;
	struct memory_change change;

	w->event.number = record_sequence(record->bytes);
	if (!cut_keeps(&w->log->cut, w->event.number))
		return true;
	if (!describe(w, record) || !address_space_apply(&w->memory, record, &change, err))
		return false;
	w->event.allocates = change.made;
	if (w->view->listing->views & VIEW_ADDRESS && !narrow_to_address(w))
		return true;
	w->has_ended = !w->each(w->context, &w->event);
	return !w->has_ended || fail(err, ST_SYSTEM, "the report cannot be written");
}

static bool list_addresses(struct event_walk *w, size_t process)
{
	vec_each(allocation, &w->view->listing->allocations)
		if (allocation->process == process &&
		    !(ranges_add(&w->makers, allocation->made_by, 1, w->err) &&
		      vec_push(&w->addresses, w->err, allocation->addresses)))
			return false;
	ranges_join(&w->addresses);
	return true;
}

static void event_walk_free(struct event_walk *w)
{
	free(w->makers.at);
	free(w->addresses.at);
	address_space_free(&w->memory);
	operands_free(&w->operands);
	free(w->event.pointers.at);
	free(w->event.handles.at);
	free(w->event.buffers.at);
	free(w->event.values.at);
	table_free(&w->kernels);
	free(w->kernel_texts.at);
	buf_free(&w->scratch);
	arena_free(&w->text);
	arena_free(&w->value_text);
}

static void walk_events(struct event_source *source, size_t process, event_fn *each, void *context)
{
	struct event_view *view = (struct event_view *)source;
	struct error err;
	struct event_walk w = { .view = view,
				.log = &view->index->processes[process].log,
				.each = each,
				.context = context,
				.err = &err };
	struct record_visitor visitor = { .each = walk_record,
					  .context = &w,
					  .omits_arguments = true };

	/* A report that ends the walk says why itself. */
	if (!view->failure.status &&
	    !(list_addresses(&w, process) && log_decode_in_order(&w.log->events, visitor, &err)) &&
	    !w.has_ended)
		view->failure = err;
	event_walk_free(&w);
}

struct event_view event_view_of(const struct index *index, const struct list_request *request,
				const struct listing *listing)
{
	return (struct event_view){
		.source.walk = walk_events, .index = index, .request = request, .listing = listing
	};
}

bool list_events(const struct index *index, const struct list_request *request,
		 struct event_view *view, struct listing *listing, struct error *err)
{
	*view = event_view_of(index, request, listing);
	listing->events = &view->source;
	listing->renumbers = request->policy->cut.events.len;
	listing->address = request->address;
	for (size_t i = 0; request->views & VIEW_ADDRESS && i < index->capture->processes.len; i++)
		if (!list_allocations(&index->processes[i].log, i, listing, err))
			return false;
	return true;
}
