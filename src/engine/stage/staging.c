#include "engine/stage/steps.h"

static void take_over_code(struct staging *staging)
{
	const struct examination *examination = staging->examination;

	for (size_t i = 0; i < index_file_count(examination->index); i++) {
		const struct examined_code *code = &examination->files[i].code;

		if (code->changes && file_fate(examination, i) == FILE_REWRITTEN)
			staging->files[i].own = (struct output){ .exists = true,
								 .staged = code->staged,
								 .name = code->hash };
	}
}

static bool note_new_names(const struct staging *staging, struct error *err)
{
	const struct examination *examination = staging->examination;
	const struct index *index = examination->index;

	for (size_t i = 0; examination->renaming && i < index_file_count(index); i++)
		if (index_place(index, i).role == ROLE_STORED && staging->files[i].own.exists &&
		    !renaming_note_file(examination->renaming,
					hash_name(staging->files[i].own.name).text,
					hash_name(stored_hash(index_entry(index, i))).text, err))
			return false;
	return true;
}

static bool changes_anything(const struct staging *staging)
{
	const struct examination *examination = staging->examination;

	vec_each(item, &staging->items)
		if (item->fresh)
			return true;
	for (size_t i = 0; i < index_file_count(examination->index); i++)
		if (file_fate(examination, i) != FILE_COPIED)
			return true;
	vec_each(text, &examination->index->capture->tree.texts)
		if (text->type != TEXT_TOP_FOLDER)
			return true;
	return examination->index->capture->tree.names_owners ||
	       findings_unclean(&examination->container);
}

bool stage(const struct examination *examination, struct sink *sink, struct staging *staging_ret,
	   struct error *err)
{
	const struct index *index = examination->index;
	struct staging *staging = staging_ret;

	*staging = (struct staging){ .examination = examination, .sink = sink };
	if (!(staging->files = alloc_array(index_file_count(index), sizeof *staging->files, err)) ||
	    !(staging->stored_counts = alloc_array(index->capture->processes.len,
						   sizeof *staging->stored_counts, err)))
		return false;
	take_over_code(staging);
	if (!stage_zeros(staging, err) || !name_stored_files(staging, err) ||
	    !note_new_names(staging, err) || !stage_logs(staging, err) ||
	    !stage_manifests(staging, err) || !list_items(staging, err))
		return false;
	if (examination->job->key && !sign_items(staging, err))
		return false;
	staging->changes_anything = changes_anything(staging);
	return true;
}

void staging_free(struct staging *staging)
{
	free(staging->files);
	free(staging->stored_counts);
	free(staging->items.at);
	arena_free(&staging->text);
	*staging = (struct staging){ 0 };
}
