/* How much data the buffers of a result still hold. The note or a file's name only says which are
 * worth reading; the figures come from their bytes. */
#include "base/workers.h"
#include "capture/allocations.h"
#include "engine/survey/steps.h"

struct measuring {
	const struct survey *survey;
	struct buffer_facts *buffers;
};

struct byte_count {
	const struct ranges *allocations;
	uint64_t all, in_pointers, pointers; /* the first two: bytes that are not zeros */
	bool has_sure_pointer;
};

static bool count_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct byte_count *count = context;

	(void)offset;
	(void)err;
	count->all += span_nonzero(chunk);
	for (size_t at = 0; (at = next_pointer(count->allocations, chunk, at)) < chunk.len;
	     at += POINTER_SIZE) {
		count->pointers++;
		count->in_pointers += span_nonzero(span_cut(chunk, at, POINTER_SIZE));
		count->has_sure_pointer |= !pointer_may_be_tokens(le64(chunk.data + at));
	}
	return true;
}

static bool may_be_stand_in(const struct survey *survey, size_t file)
{
	const struct entry *entry = index_entry(&survey->index, file);

	if (!survey_is_buffer(survey, file) || survey->job->policy->buffers == BUFFERS_SKIP)
		return false;
	return note_leaves_little(&survey->index.note, NOTE_BUFFERS) ||
	       !hash_order(stored_hash(entry), hash_of_zeros(entry->size));
}

static bool measure_file(struct task task, struct error *err)
{
	const struct measuring *m = task.context;
	const struct index *index = &m->survey->index;
	struct buffer_facts *facts = &m->buffers[task.index];
	struct reader reader;

	if (facts->is_blank)
		facts->measure =
			(struct buffer_measure){ .is_known = true, .pointers = facts->pointers };
	if (facts->is_blank || !may_be_stand_in(m->survey, task.index))
		return true;

	struct byte_count count = {
		.allocations =
			&index->processes[index_place(index, task.index).process].log.allocations
	};
	if (!reader_open(&index->capture->tree, index_entry(index, task.index), &reader, err) ||
	    !reader_close(&reader, reader_stream_data(&reader, count_chunk, &count, err), err))
		return false;
	facts->measure = (struct buffer_measure){
		.is_known = true,
		.data_bytes = count.all - (count.has_sure_pointer ? count.in_pointers : 0),
		.pointers = count.has_sure_pointer ? count.pointers : 0
	};
	return true;
}

bool measure_buffers(const struct survey *survey, struct buffer_facts *buffers, struct error *err)
{
	return workers_run(survey->job->resources.threads, index_file_count(&survey->index),
			   measure_file, NULL, &(struct measuring){ survey, buffers }, err);
}
