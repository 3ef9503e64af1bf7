/* Writes each list of regions whose times are flattened. */
#include "engine/emit/steps.h"

bool stage_regions(struct staging *staging, struct error *err)
{
	const struct index *index = staging->plan->index;
	struct buf bytes = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(index); i++) {
		const struct planned_file *file = &staging->plan->files[i];
		struct output *output = &staging->files[i].own;

		if (index_place(index, i).role != ROLE_REGIONS || file->fate != FILE_REWRITTEN)
			continue;
		ok = tree_load(&index->capture->tree, index_entry(index, i), SIZE_MAX, &bytes, err);
		output->exists = ok && flatten_regions(file->timeline, buf_mut(&bytes));
		if (output->exists)
			ok = stash_put(&staging->sink->stash, buf_span(&bytes), &output->staged,
				       err);
	}
	buf_free(&bytes);
	return ok;
}
