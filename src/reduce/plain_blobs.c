#include "reduce/plain_blobs.h"

#include "base/activity.h"
#include "base/workers.h"
#include "capture/blob_content.h"

struct blob_search {
	const struct events *events;
	const struct ranges *memory;
	bool *is_plain; /* for each blob */
};

static bool search_blob(struct task task, struct error *err)
{
	const struct blob_search *s = task.context;
	const struct tree *tree = s->events->tree;
	size_t file = s->events->process->stores[STORE_BLOBS].at[task.index].entry;
	struct blob_content content;
	bool ok = blob_content_read(tree, &tree->entries.at[file], s->memory, &content, err);

	s->is_plain[task.index] = content.data_bytes && !content.pointers;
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
