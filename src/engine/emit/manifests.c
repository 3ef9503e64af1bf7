/* Writes each manifest that changes: its splices, and the counts that follow the result. */
#include "base/text.h"
#include "capture/manifest.h"
#include "engine/emit/steps.h"

/* HRR's writer counts blobs and code objects, and its `--repair` counts blobs alone. The new count
 * is made as the old one was. One that fits neither way is stale or includes missing files. */
static uint64_t new_blob_count(const struct staging *staging, size_t process, uint64_t count)
{
	const struct process *p = &staging->plan->index->capture->processes.at[process];
	const size_t *now = staging->stored_counts[process];
	size_t blobs = p->stores[STORE_BLOBS].len, all = blobs + p->stores[STORE_CODE_OBJECTS].len;
	size_t all_now = now[STORE_BLOBS] + now[STORE_CODE_OBJECTS];

	if (count == blobs && count != all)
		return now[STORE_BLOBS];
	return count >= all ? count - all + all_now : min_size(count, all_now);
}

static size_t process_of(const struct capture *capture, size_t file, const struct token *token)
{
	if (token->pid == UINT64_MAX)
		return capture->places[file].process;
	for (size_t i = 0; i < capture->processes.len; i++)
		if (capture->processes.at[i].pid == token->pid)
			return i;
	return NO_PROCESS;
}

static bool recount(const struct staging *staging, size_t file, const struct token *token,
		    struct splices *splices, struct error *err)
{
	const struct index *index = staging->plan->index;
	uint64_t count;

	if ((token->key != KEY_BLOB_COUNT && token->key != KEY_EVENT_COUNT) ||
	    token->meaning == MEANING_TEXT || !parse_decimal(token->text, &count))
		return true;

	size_t process = process_of(index->capture, file, token);
	if (process == NO_PROCESS)
		return true;

	const struct log_index *log = &index->processes[process].log;
	if (token->key == KEY_BLOB_COUNT)
		return splices_add_number(splices, token, new_blob_count(staging, process, count),
					  err);
	return !log->cut.drops_records || splices_add_number(splices, token, log->records, err);
}

static bool gather_splices(const struct staging *staging, size_t file,
			   const struct manifest *manifest, struct splices *splices_ret,
			   struct error *err)
{
	const struct splices *planned = staging->plan->files[file].splices;

	for (size_t i = 0; planned && i < planned->len; i++)
		if (!vec_push(splices_ret, err, planned->at[i]))
			return false;
	/* A number at the very end may have been cut short. */
	vec_each(token, &manifest->tokens)
		if (token->where.to < manifest->source.len &&
		    !recount(staging, file, token, splices_ret, err))
			return false;
	return true;
}

static bool stage_manifest(struct staging *staging, size_t file, struct error *err)
{
	const struct plan *plan = staging->plan;
	struct output *output = &staging->files[file].own;
	struct manifest manifest = { 0 };
	struct splices splices = { 0 };
	struct buf text = { 0 };
	bool ok = manifest_load(&plan->index->capture->tree, index_entry(plan->index, file),
				staging->request.limits, &manifest, err) &&
		  gather_splices(staging, file, &manifest, &splices, err);

	output->exists = splices.len > 0;
	if (ok && output->exists)
		ok = splices_apply(&splices, buf_span(&manifest.source), &text, err) &&
		     stash_put(&staging->sink->stash, buf_span(&text), &output->staged, err);
	buf_free(&text);
	splices_free(&splices);
	manifest_free(&manifest);
	return ok;
}

bool stage_manifests(struct staging *staging, struct error *err)
{
	const struct plan *plan = staging->plan;

	for (size_t i = 0; i < index_file_count(plan->index); i++)
		if (index_place(plan->index, i).role == ROLE_MANIFEST &&
		    plan->files[i].fate != FILE_LEFT_OUT && !stage_manifest(staging, i, err))
			return false;
	return true;
}
