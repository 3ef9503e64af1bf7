/* Whether a process's signed list still fits its files. */
#include "engine/survey/steps.h"

/* Buffers are not read: a scrub never changes them, so their digests give nothing away. A file that
 * is about to change makes the list stale anyway, and is not read. */
static bool matches_line(const struct survey *survey, size_t file, const uint8_t *stated,
			 bool *matches_ret, struct error *err)
{
	const struct entry *entry = index_entry(&survey->index, file);
	uint8_t digest[SHA256_SIZE];

	*matches_ret = entry->type == ENTRY_FILE && !survey_drops(survey, file) &&
		       !survey->code[file].changes;
	if (!*matches_ret || survey_is_buffer(survey, file))
		return true;
	if (!signing_digest_entry(&survey->index.capture->tree, entry, digest, err))
		return false;
	*matches_ret = memcmp(digest, stated, sizeof digest) == 0;
	return true;
}

bool signature_holds(const struct survey *survey, const struct process *process, bool *holds_ret,
		     struct error *err)
{
	const struct tree *tree = &survey->index.capture->tree;
	const struct entry *list = tree_find_in(tree, process->folder, SIGNED_LIST_NAME);
	const struct entry *signature = tree_find_in(tree, process->folder, SIGNATURE_NAME);
	struct buf text = { 0 };

	*holds_ret = false;
	if (!list || list->size > SIGNED_LIST_MOST || !signature ||
	    signature->size != SIGNATURE_SIZE ||
	    survey_drops(survey, index_file(&survey->index, list)))
		return true;

	bool ok = *holds_ret = tree_load(tree, list, SIGNED_LIST_MOST, &text, err);
	struct span rest = buf_span(&text), named;
	for (size_t i = 0; ok && *holds_ret && i < tree->entries.len; i++) {
		const char *path = signed_entry_path(process, &tree->entries.at[i]);
		uint8_t digest[SHA256_SIZE];

		if (!path)
			continue;
		*holds_ret = signed_list_next(&rest, digest, &named) && span_is(named, path);
		ok = !*holds_ret || matches_line(survey, i, digest, holds_ret, err);
	}
	*holds_ret &= !rest.len;
	buf_free(&text);
	return ok;
}
