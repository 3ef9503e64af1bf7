/* Leaves out the signatures that do not hold for the result. A stale list is a leak: it has the
 * names and digests of the files as they were. */
#include "engine/examine/steps.h"
#include "engine/fates.h"

/* Buffers are taken on trust: they never change, so their digests give nothing away. */
static bool matches_line(const struct examination *e, size_t file, const uint8_t *stated,
			 bool *matches_ret, struct error *err)
{
	uint8_t digest[SHA256_SIZE];
	struct reader reader;

	*matches_ret = file_fate(e, file) == FILE_COPIED &&
		       index_entry(e->index, file)->type == ENTRY_FILE;
	if (!*matches_ret || examined_is_buffer(e, file))
		return true;
	if (!reader_open(&e->index->capture->tree, index_entry(e->index, file), &reader, err) ||
	    !reader_close(&reader, signing_digest(&reader, digest, err), err))
		return false;
	*matches_ret = memcmp(digest, stated, sizeof digest) == 0;
	return true;
}

static bool list_holds(const struct examination *e, const struct process *process,
		       const struct entry *list, bool *holds_ret, struct error *err)
{
	struct buf text = { 0 };
	bool ok = tree_load(&e->index->capture->tree, list, SIGNED_LIST_MOST, &text, err);
	struct span rest = buf_span(&text), named;

	*holds_ret = list->size <= SIGNED_LIST_MOST;
	for (size_t i = 0; ok && *holds_ret && i < index_file_count(e->index); i++) {
		const struct entry *entry = index_entry(e->index, i);
		const char *path = entry->outside
					   ? NULL
					   : signed_path(process->folder, entry->path, entry->type);
		uint8_t digest[SHA256_SIZE];

		if (path &&
		    (*holds_ret = signed_list_next(&rest, digest, &named) && span_is(named, path)))
			ok = matches_line(e, i, digest, holds_ret, err);
	}
	*holds_ret &= !rest.len;
	buf_free(&text);
	return ok;
}

static bool examine_half(struct examination *e, size_t file, bool holds, struct error *err)
{
	struct finding stale = { .kind = KIND_LEFTOVER,
				 .remedy = REMEDY_SAFE,
				 .why = "a signature that no longer holds" };

	e->files[file].coverage = COVERAGE_READ;
	if (!holds && !add_file_finding(e, file, stale, err))
		return false;
	e->has_stale_signature |= e->files[file].goes;
	return true;
}

bool examine_signatures(struct examination *e, struct error *err)
{
	/* Backwards, since a root that is a process itself signs the folders inside it too. */
	for (size_t i = e->index->capture->processes.len; i--;) {
		const struct process *process = &e->index->capture->processes.at[i];
		const struct entry *pair[] = {
			tree_find_in(&e->index->capture->tree, process->folder, SIGNED_LIST_NAME),
			tree_find_in(&e->index->capture->tree, process->folder, SIGNATURE_NAME)
		};
		bool holds = pair[0] && pair[1] && pair[1]->size == SIGNATURE_SIZE;

		if (e->index->processes[i].goes)
			continue;
		if (holds && !list_holds(e, process, pair[0], &holds, err))
			return false;
		for (size_t k = 0; k < COUNT_OF(pair); k++)
			if (pair[k] && !examine_half(e, index_file(e->index, pair[k]), holds, err))
				return false;
	}
	return true;
}
