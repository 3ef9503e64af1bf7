/* Makes the stand-ins of withheld inputs, each as long as its input. */
#include "base/activity.h"
#include "base/workers.h"
#include "engine/emit/steps.h"

struct stand_in_copy {
	struct stand_in stand_in;
	struct writer writer;
	struct hash hash;
	struct buf chunk;
};

static bool copy_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct stand_in_copy *copy = context;

	if (!stand_in_make(copy->stand_in, chunk, offset, &copy->chunk, err))
		return false;
	copy->hash = hash_continue(copy->hash, buf_span(&copy->chunk));
	activity_advance(chunk.len);
	return writer_write(&copy->writer, buf_span(&copy->chunk), offset, err);
}

static bool stage_stand_in(const struct staging *staging, size_t file, struct stand_in stand_in,
			   struct output *output, struct error *err)
{
	const struct index *index = staging->plan->index;
	const struct entry *entry = index_entry(index, file);
	struct stand_in_copy copy = { .stand_in = stand_in, .hash = hash_of_zeros(0) };

	if (!stash_create(&staging->sink->stash, entry->size, &output->staged, &copy.writer, err))
		return false;

	bool ok = tree_stream(&index->capture->tree, entry, 0, copy_chunk, &copy, err);
	buf_free(&copy.chunk);
	output->exists = true;
	output->name = copy.hash;
	return writer_close(&copy.writer, ok, err);
}

static bool stage_pointers(struct task task, struct error *err)
{
	const struct staging *staging = task.context;
	const struct index *index = staging->plan->index;
	const struct planned_file *planned = &staging->plan->files[task.index];

	if (!planned->gets_zeros || !planned->keeps_pointers)
		return true;

	const struct log_index *log = &index->processes[index_place(index, task.index).process].log;
	return stage_stand_in(staging, task.index,
			      (struct stand_in){ .allocations = &log->allocations },
			      &staging->files[task.index].zeros, err);
}

static bool stage_part(struct task task, struct error *err)
{
	const struct staging *staging = task.context;
	const struct planned_part *part = &staging->plan->parts.at[task.index];

	return stage_stand_in(staging, part->reference->file, part->stand_in,
			      &staging->parts[task.index], err);
}

/* Inputs that hold no pointer share one file of zeros for each length. */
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

	if (!any_gets_zeros(plan) && !plan->parts.len)
		return true;
	activity_begin("withholding buffers", 0);
	for (size_t i = 0; ok && i < count; i++)
		if (plan->files[i].gets_zeros && !plan->files[i].keeps_pointers)
			ok = stage_hole(staging, &holes, i, err);
	table_free(&holes.lengths);
	free(holes.files.at);
	return ok &&
	       workers_run(staging->request.threads, count, stage_pointers, NULL, staging, err) &&
	       workers_run(staging->request.threads, plan->parts.len, stage_part, NULL, staging,
			   err);
}
