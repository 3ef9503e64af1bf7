#include "engine/emit/steps.h"

static void take_over_code(struct staging *staging)
{
	const struct plan *plan = staging->plan;

	for (size_t i = 0; i < index_file_count(plan->index); i++)
		if (plan->files[i].code)
			staging->files[i].own = (struct output){ .exists = true,
								 .staged = *plan->files[i].code,
								 .name = plan->files[i].code_hash };
}

static bool changes_anything(const struct staging *staging)
{
	const struct plan *plan = staging->plan;

	vec_each(item, &staging->items)
		if (item->fresh)
			return true;
	for (size_t i = 0; i < index_file_count(plan->index); i++)
		if (plan->files[i].fate != FILE_COPIED)
			return true;
	return plan->drops_container_text;
}

bool emit(const struct plan *plan, struct emit_request request, struct sink *sink,
	  struct staging *staging_ret, struct error *err)
{
	const struct index *index = plan->index;
	struct staging *staging = staging_ret;

	*staging = (struct staging){ .plan = plan, .request = request, .sink = sink };
	if (!(staging->files = alloc_array(index_file_count(index), sizeof *staging->files, err)) ||
	    !(staging->parts = alloc_array(plan->parts.len, sizeof *staging->parts, err)) ||
	    !(staging->stored_counts = alloc_array(index->capture->processes.len,
						   sizeof *staging->stored_counts, err)))
		return false;
	take_over_code(staging);
	if (!stage_zeros(staging, err) || !name_stored_files(staging, err) ||
	    !stage_logs(staging, err) || !stage_regions(staging, err) ||
	    !stage_manifests(staging, err) || !list_items(staging, err) || !add_note(staging, err))
		return false;
	if (request.key && !sign_items(staging, err))
		return false;
	staging->changes_anything = changes_anything(staging);
	return true;
}

void staging_free(struct staging *staging)
{
	free(staging->files);
	free(staging->parts);
	free(staging->stored_counts);
	free(staging->items.at);
	arena_free(&staging->text);
	*staging = (struct staging){ 0 };
}
