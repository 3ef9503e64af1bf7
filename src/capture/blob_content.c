#include "capture/blob_content.h"

#include "base/activity.h"
#include "capture/allocations.h"

struct counting {
	const struct ranges *memory;
	struct blob_content *content;
};

static bool count_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	const struct counting *c = context;
	struct blob_content *content = c->content;
	size_t in_pointers = 0;

	(void)offset;
	(void)err;
	for (size_t at = 0; (at = next_pointer(c->memory, chunk, at)) < chunk.len;
	     at += POINTER_SIZE) {
		content->pointers++;
		content->has_sure_pointer |= !pointer_may_be_tokens(le64(chunk.data + at));
		in_pointers += span_nonzero(span_cut(chunk, at, POINTER_SIZE));
	}
	content->pointer_bytes += in_pointers;
	content->data_bytes += span_nonzero(chunk) - in_pointers;
	activity_advance(chunk.len);
	return true;
}

bool blob_content_read(const struct tree *tree, const struct entry *blob,
		       const struct ranges *memory, struct blob_content *content_ret,
		       struct error *err)
{
	struct counting counting = { .memory = memory, .content = content_ret };
	struct reader reader;

	*content_ret = (struct blob_content){ 0 };
	return reader_open(tree, blob, &reader, err) &&
	       reader_close(&reader, reader_stream_data(&reader, count_chunk, &counting, err), err);
}
