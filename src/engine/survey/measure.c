/* How much data the buffers of a result still hold. The note or a file's name only says which are
 * worth reading; the figures come from their bytes. */
#include "base/workers.h"
#include "capture/blob_content.h"
#include "engine/survey/steps.h"

struct measuring {
	const struct survey *survey;
	struct buffer_facts *buffers;
};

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
	struct blob_content content;

	if (facts->is_blank)
		facts->measure =
			(struct buffer_measure){ .is_known = true, .pointers = facts->pointers };
	if (facts->is_blank || !may_be_stand_in(m->survey, task.index))
		return true;

	const struct log_index *log = &index->processes[index_place(index, task.index).process].log;
	if (!blob_content_read(&index->capture->tree, index_entry(index, task.index),
			       &log->allocations, &content, err))
		return false;
	facts->measure = (struct buffer_measure){
		.is_known = true,
		.data_bytes =
			content.data_bytes + (content.has_sure_pointer ? 0 : content.pointer_bytes),
		.pointers = content.has_sure_pointer ? content.pointers : 0
	};
	return true;
}

bool measure_buffers(const struct survey *survey, struct buffer_facts *buffers, struct error *err)
{
	return workers_run(survey->job->resources.threads, index_file_count(&survey->index),
			   measure_file, NULL, &(struct measuring){ survey, buffers }, err);
}
