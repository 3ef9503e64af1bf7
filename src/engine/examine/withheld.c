/* --remove buffer: which blobs still hold the program's data. */
#include "base/activity.h"
#include "base/workers.h"
#include "capture/allocations.h"
#include "engine/examine/steps.h"

#define USES_OF_STRAYS (USE_BIT(USE_UNKNOWN) | USE_BIT(USE_IN_TAIL))

struct content {
	const struct ranges *allocations;
	uint64_t pointers;
	bool has_data;         /* a byte that is neither zero nor part of a pointer */
	bool has_sure_pointer; /* one that cannot be a pair of token ids */
};

static bool read_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct content *content = context;

	(void)offset;
	(void)err;
	for (size_t at = span_zeros(chunk) / POINTER_SIZE * POINTER_SIZE; at < chunk.len;) {
		size_t pointer = next_pointer(content->allocations, chunk, at);

		content->has_data =
			content->has_data || !span_is_zero(span_cut(chunk, at, pointer - at));
		if (pointer < chunk.len) {
			content->pointers++;
			content->has_sure_pointer |=
				!pointer_may_be_tokens(le64(chunk.data + pointer));
		}
		at = pointer + POINTER_SIZE;
	}
	activity_advance(chunk.len);
	return true;
}

static bool read_content(const struct examination *e, size_t file, struct content *content_ret,
			 struct error *err)
{
	struct reader reader;

	*content_ret = (struct content){
		.allocations =
			&e->index->processes[index_place(e->index, file).process].log.allocations
	};
	return reader_open(&e->index->capture->tree, index_entry(e->index, file), &reader, err) &&
	       reader_close(&reader, reader_stream_data(&reader, read_chunk, content_ret, err),
			    err);
}

static enum choice_type choice_of(const struct examined_file *examined,
				  const struct selected_file *selected)
{
	if (examined->needs_zeros)
		return CHOICE_INPUT;
	return selected->withheld ? CHOICE_DOWNLOAD : CHOICE_UNNAMED_BLOB;
}

static bool examine_blob(struct task task, struct error *err)
{
	struct examination *e = task.context;
	struct examined_file *examined = &e->files[task.index];
	const struct selected_file *selected = &e->selection->files[task.index];
	struct place place = index_place(e->index, task.index);
	uint64_t size = index_entry(e->index, task.index)->size;
	bool is_code = examined->code.found != NULL;

	if (place.role != ROLE_STORED || place.store != STORE_BLOBS ||
	    (selected->absence && selected->absence != ABSENCE_UNUSED_FAT_BINARY))
		return true;

	/* A hash of unknown meaning may name an input. */
	use_set strays = is_code || size < e->job->policy->keep_buffers_below
				 ? 0
				 : selected->uses & USES_OF_STRAYS;
	if (selected->withheld & USES_OF_INPUT || strays) {
		struct content content;

		if (!read_content(e, task.index, &content, err))
			return false;
		examined->pointers = content.has_sure_pointer ? content.pointers : 0;
		examined->is_blank = !content.has_data && examined->pointers == content.pointers &&
				     !is_code && !examined->goes;
		examined->needs_zeros = !examined->is_blank;
	}

	bool goes = !is_code && !examined->is_blank && !(selected->uses & ~strays);
	if ((!goes && !examined->needs_zeros) || (selected->absence && !selected->withheld))
		return true;
	if (goes) {
		examined->goes = true;
		examined->coverage = COVERAGE_FINDING;
	}
	return add_choice(e, task.index,
			  (struct choice){ .type = choice_of(examined, selected), .size = size },
			  err);
}

bool examine_withheld(struct examination *e, struct error *err)
{
	uint64_t total = 0;

	if (!selection_withholds(e->selection))
		return true;
	for (size_t i = 0; i < index_file_count(e->index); i++)
		total += e->selection->files[i].withheld & USES_OF_INPUT
				 ? index_entry(e->index, i)->size
				 : 0;
	activity_begin("reading buffers", total);
	return workers_run(e->job->resources.threads, index_file_count(e->index), examine_blob,
			   NULL, e, err);
}
