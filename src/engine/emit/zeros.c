/* Makes what stands in for withheld inputs: files of the same length that hold only the pointers.
 */
#include "base/activity.h"
#include "base/workers.h"
#include "capture/allocations.h"
#include "engine/emit/steps.h"

struct pointer_copy {
	const struct ranges *allocations;
	struct writer writer;
	struct hash hash;
	struct buf chunk;
};

static bool copy_pointers(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct pointer_copy *copy = context;

	if (!buf_reset(&copy->chunk, chunk.len, err))
		return false;

	struct mut_span zeros = buf_mut(&copy->chunk);
	mut_fill(zeros, 0);
	for (size_t at = 0; (at = next_pointer(copy->allocations, chunk, at)) < chunk.len;
	     at += POINTER_SIZE)
		mut_put(mut_from(zeros, at), span_cut(chunk, at, POINTER_SIZE));
	copy->hash = hash_continue(copy->hash, mut_view(zeros));
	activity_advance(chunk.len);
	return writer_write(&copy->writer, mut_view(zeros), offset, err);
}

static bool stage_pointers(struct task task, struct error *err)
{
	const struct staging *staging = task.context;
	const struct index *index = staging->plan->index;
	const struct planned_file *planned = &staging->plan->files[task.index];
	const struct entry *entry = index_entry(index, task.index);
	struct output *output = &staging->files[task.index].zeros;

	if (!planned->gets_zeros || !planned->keeps_pointers)
		return true;

	struct pointer_copy copy = {
		.allocations =
			&index->processes[index_place(index, task.index).process].log.allocations,
		.hash = hash_of_zeros(0)
	};
	if (!stash_create(&staging->sink->stash, entry->size, &output->staged, &copy.writer, err))
		return false;

	bool ok = tree_stream(&index->capture->tree, entry, 0, copy_pointers, &copy, err);
	buf_free(&copy.chunk);
	output->exists = true;
	output->name = copy.hash;
	return writer_close(&copy.writer, ok, err);
}

/* One hole of each length serves all inputs that hold no pointer. */
struct holes {
	struct table lengths;
	VEC(struct staged_file) files;
};

static bool stage_hole(struct staging *staging, struct holes *holes, size_t file, struct error *err)
{
	uint64_t size = index_entry(staging->plan->index, file)->size;
	struct staged_file staged;
	size_t number;

	if (!table_add(&holes->lengths, SPAN_OF_OBJECT(size), &number, err))
		return false;
	if (number == holes->files.len &&
	    !(stash_put_blank(&staging->sink->stash, size, &staged, err) &&
	      vec_push(&holes->files, err, staged)))
		return false;
	staging->files[file].zeros = (struct output){ .exists = true,
						      .staged = holes->files.at[number],
						      .name = hash_of_zeros(size) };
	return true;
}

static bool any_gets_zeros(const struct plan *plan)
{
	for (size_t i = 0; i < index_file_count(plan->index); i++)
		if (plan->files[i].gets_zeros)
			return true;
	return false;
}

bool stage_zeros(struct staging *staging, struct error *err)
{
	const struct plan *plan = staging->plan;
	size_t count = index_file_count(plan->index);
	struct holes holes = { 0 };
	bool ok = true;

	if (!any_gets_zeros(plan))
		return true;
	activity_begin("withholding buffers", 0);
	for (size_t i = 0; ok && i < count; i++)
		if (plan->files[i].gets_zeros && !plan->files[i].keeps_pointers)
			ok = stage_hole(staging, &holes, i, err);
	table_free(&holes.lengths);
	free(holes.files.at);
	return ok &&
	       workers_run(staging->request.threads, count, stage_pointers, NULL, staging, err);
}
