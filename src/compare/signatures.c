/* A signature's two files are kept as they were, left out, or made anew. New ones may hold nothing
 * but the digests of the result's files, and 64 bytes that only the public key can test. */
#include "capture/signing.h"
#include "compare/claims.h"

static bool list_files(const struct capture *side, const struct process *process, struct buf *list,
		       struct error *err)
{
	vec_each(entry, &side->tree.entries) {
		const char *path = signed_entry_path(process, entry);
		uint8_t digest[SHA256_SIZE];

		if (!path || entry->type != ENTRY_FILE || strchr(path, '\n'))
			continue;
		if (!signing_digest_entry(&side->tree, entry, digest, err) ||
		    !signed_list_add(list, digest, path, err))
			return false;
	}
	return true;
}

static bool check_list(const struct capture *side, const struct process *process,
		       const struct entry *entry, struct error *err)
{
	struct buf expected = { 0 }, list = { 0 };
	bool ok = list_files(side, process, &expected, err) &&
		  tree_load(&side->tree, entry, expected.len + 1, &list, err);

	if (ok && !span_equal(buf_span(&list), buf_span(&expected)))
		ok = fail(err, ST_CORRUPT, "is not the list of the digests of its folder's files");
	buf_free(&expected);
	buf_free(&list);
	return ok;
}

static bool check_file(const struct session *s, size_t file, struct error *err)
{
	const struct entry *new = entry_of(s->new, file),
			   *old = tree_find(&s->old->tree, new->path);
	const struct process *process = &s->new->processes.at[s->new->places[file].process];
	uint64_t differs_at = 0;

	if (old && old->type == ENTRY_FILE &&
	    !files_differ(s->old, file_of(s->old, old), s->new, file, &differs_at, err))
		return false;
	if (differs_at == UINT64_MAX)
		return true;
	if (strcmp(path_base(new->path), SIGNED_LIST_NAME) == 0)
		return check_list(s->new, process, new, err);
	if (new->size == SIGNATURE_SIZE &&
	    tree_find_in(&s->new->tree, process->folder, SIGNED_LIST_NAME))
		return true;
	return fail(err, ST_CORRUPT, "is no signature of a list of digests");
}

bool check_signatures(struct session *s, struct error *err)
{
	for (size_t i = 0; i < s->new->tree.entries.len; i++)
		if (s->new->places[i].role == ROLE_SIGNING && !check_file(s, i, err) &&
		    !note_difference(s, s->result, s->new, i, err))
			return false;
	return true;
}
