#include "reduce/plain_blobs.h"

#include "base/activity.h"
#include "base/workers.h"
#include "capture/allocations.h"

struct blob_content {
	const struct ranges *memory;
	bool has_data, has_pointer;
};

struct blob_search {
	const struct events *events;
	const struct ranges *memory;
	bool *is_plain; /* for each blob */
};

static bool search_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct blob_content *content = context;

	(void)offset;
	(void)err;
	content->has_data = true;
	content->has_pointer |= next_pointer(content->memory, chunk, 0) < chunk.len;
	activity_advance(chunk.len);
	return true;
}

static bool search_blob(struct task task, struct error *err)
{
	const struct blob_search *s = task.context;
	const struct tree *tree = s->events->tree;
	size_t file = s->events->process->stores[STORE_BLOBS].at[task.index].entry;
	struct blob_content content = { .memory = s->memory };
	struct reader reader;
	bool ok = reader_open(tree, &tree->entries.at[file], &reader, err) &&
		  reader_close(&reader, reader_stream_data(&reader, search_chunk, &content, err),
			       err);

	s->is_plain[task.index] = content.has_data && !content.has_pointer;
	return ok;
}

bool find_plain_blobs(const struct events *events, const struct ranges *memory, unsigned threads,
		      struct table *plain, struct error *err)
{
	const struct stored *blobs = events->process->stores[STORE_BLOBS].at;
	size_t count = events->process->stores[STORE_BLOBS].len;
	struct blob_search s = { events, memory, alloc_array(count, sizeof(bool), err) };

	activity_begin("reading buffers", 0);

	bool ok = s.is_plain && workers_run(threads, count, search_blob, NULL, &s, err);
	for (size_t i = 0; ok && i < count; i++)
		ok = !s.is_plain[i] || table_insert(plain, SPAN_OF_OBJECT(blobs[i].hash), err);
	free(s.is_plain);
	return ok;
}
