#include "engine/trust.h"

static bool is_file(const struct entry *entry)
{
	return entry && entry->type == ENTRY_FILE;
}

static bool is_signed(const struct capture *capture, size_t file)
{
	const struct entry *entry = &capture->tree.entries.at[file];
	uint32_t process = capture->places[file].process;

	if (process == NO_PROCESS)
		return false;
	return signed_path(capture->processes.at[process].folder, entry->path, entry->type) != NULL;
}

/* Both are in byte order, so they can be read side by side. */
static const char *list_fault(const struct file_digests *digests, const struct process *process,
			      struct span list)
{
	for (size_t i = 0; i < digests->tree->entries.len; i++) {
		const struct entry *entry = &digests->tree->entries.at[i];
		const char *path = signed_path(process->folder, entry->path, entry->type);
		uint8_t stated[SHA256_SIZE];
		struct span named;

		if (entry->unlistable && path_within(entry->path, span_of(process->folder)))
			return "a folder in it cannot be listed";
		if (entry->outside || !path)
			continue;
		if (entry->type != ENTRY_FILE)
			return "it holds a link or a special file, which no signature covers";
		if (!list.len)
			return "a file was added after signing";
		if (!signed_list_next(&list, stated, &named))
			return "its signed list is malformed";
		if (!span_is(named, path))
			return "a file was added, removed or renamed after signing";
		if (memcmp(stated, digests->of[i], sizeof stated) != 0)
			return "a file was changed after signing";
	}
	return list.len ? "a file was removed after signing" : NULL;
}

static bool find_fault(const struct capture *capture, const struct process *process,
		       const struct trusted_key *key, unsigned threads,
		       struct file_digests *digests, const char **fault_ret, struct error *err)
{
	const struct tree *tree = &capture->tree;
	const struct entry *list = tree_find_in(tree, process->folder, SIGNED_LIST_NAME);
	const struct entry *signature = tree_find_in(tree, process->folder, SIGNATURE_NAME);
	struct buf list_bytes = { 0 }, signature_bytes = { 0 };
	bool holds = false;

	*fault_ret = "it is not signed";
	if (!is_file(list) || !is_file(signature))
		return true;
	*fault_ret = "its signature is not by that key, or its signed list was changed";
	if (list->size > SIGNED_LIST_MOST || signature->size != SIGNATURE_SIZE)
		return true;

	bool ok = tree_load(tree, list, SIGNED_LIST_MOST, &list_bytes, err) &&
		  tree_load(tree, signature, SIGNATURE_SIZE, &signature_bytes, err) &&
		  ed25519_verify(key->bytes, buf_span(&list_bytes), signature_bytes.data, &holds,
				 err);
	if (ok && holds) {
		ok = file_digests_take(tree, threads, digests, err);
		if (ok)
			*fault_ret = list_fault(digests, process, buf_span(&list_bytes));
	}
	buf_free(&list_bytes);
	buf_free(&signature_bytes);
	return ok;
}

bool trust_verify(const struct capture *capture, const struct trusted_key *key, unsigned threads,
		  struct file_digests *digests, struct result *result, struct error *err)
{
	if (!capture->processes.len)
		return fail(err, ST_REFUSED, "%s: only a capture has a signature to verify",
			    capture->tree.name);
	assert(result->processes.len == capture->processes.len);
	result->signature = SIGNATURE_VERIFIED;
	for (size_t i = 0; i < capture->processes.len; i++) {
		const char **fault = &result->processes.at[i].signature_fault;

		if (!find_fault(capture, &capture->processes.at[i], key, threads, digests, fault,
				err))
			return false;
		if (*fault) {
			result->signature = SIGNATURE_FAILED;
			result->verdict = verdict_worse(result->verdict, VERDICT_FINDINGS);
		}
	}
	for (size_t i = 0; i < capture->tree.entries.len; i++)
		result->signed_files += is_signed(capture, i);
	return true;
}
