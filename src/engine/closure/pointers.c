/* The allocations that a record points into, or that a buffer does which it gives to the GPU. */
#include "capture/allocations.h"
#include "engine/closure/tracing.h"

static bool trace_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct tracing *t = context;

	(void)offset;
	(void)err;
	for (size_t at = 0; chunk.len - at >= POINTER_SIZE; at += POINTER_SIZE) {
		uint64_t word = le64(chunk.data + at);
		const struct allocation *allocation =
			looks_like_address(word) ? address_space_find(&t->memory, word) : NULL;

		if (allocation && !needs(t, allocation->changed_by))
			return false;
	}
	return true;
}

static bool trace_buffer(struct tracing *t, const struct field *field)
{
	const struct events *events = t->request->events;
	size_t file = field_target(events, t->record, field);
	struct reader reader;

	return file == SIZE_MAX ||
	       process_has_plain_blob(events->process, &events->tree->entries.at[file]) ||
	       (reader_open(events->tree, &events->tree->entries.at[file], &reader, t->err) &&
		reader_close(&reader, reader_stream_data(&reader, trace_chunk, t, t->err), t->err));
}

bool trace_pointers(struct tracing *t, bool *is_lacking_ret)
{
	vec_each(pointer, &t->operands.pointers) {
		const struct allocation *allocation =
			address_space_find(&t->memory, pointer->address);

		/* Outside a graph, replay copies from the blob and to a buffer of its own. */
		if (pointer->is_host_side && t->capture == NO_CAPTURE &&
		    t->record->effect != EFFECT_GRAPH_BUILD)
			continue;
		if (allocation && !needs(t, allocation->changed_by))
			return false;
		*is_lacking_ret |= !allocation && pointer->is_declared && !pointer->is_host_side &&
				   pointer->address >= LOWEST_ADDRESS;
	}
	vec_each(field, &t->record->fields)
		if (USE_BIT(field->use) & USES_OF_INPUT && !trace_buffer(t, field))
			return false;
	return true;
}
