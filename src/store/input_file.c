/* Lists an input that is one file. If an archive holds no capture, each archive inside it is listed
 * too, as a folder of that name. */
#include "store/tree.h"

#include "base/activity.h"
#include "store/member.h"
#include "store/payload.h"
#include "store/stream.h"
#include "store/zip_directory.h"

static bool add_whole_stream(struct input_stream *stream, const char *name)
{
	return stream_finish(stream) &&
	       vec_push(&stream->job->tree->entries, stream->job->err,
			(struct entry){ .path = name,
					.size = stream->len,
					.place = stream->base,
					.holder = (uint8_t)stream->holder });
}

/* Lists a stream that is no readable archive as a single file, or fails with the reason not to. */
static bool list_other(struct input_stream *stream, const char *name, bool is_input)
{
	const struct unpacking *job = stream->job;
	const char *refusal = packing_refusal(stream->head, name);
	bool is_code = job->rules->wants_content(stream->head);

	if (refusal)
		return fail(job->err, ST_UNOPENED, "%s", refusal);
	if (!is_code && !stream->spooling && packing_of_name(name, NULL) == PACKING_ZIP &&
	    !zip_check_not_last_part(stream))
		return false;
	/* A file with an archive's name and other contents is damaged. A search with -r must report
	 * it, and not pass over it. */
	if (!is_code && packing_is_likely((struct span){ 0 }, name))
		return fail(job->err, ST_CORRUPT,
			    "damaged: it does not start like a tar, zip or 7z archive");
	if (is_input && !stream->outermost)
		return add_whole_stream(stream, name);
	job->tree->holds_code |= is_code;
	if (stream->outermost && !job->rules->skips_code)
		return add_whole_stream(stream, "contents");
	return fail(job->err, ST_NOT_CAPTURE, "not a capture: compressed, but no tar archive");
}

static bool open_members(struct unpacking *job, unsigned depth);

/* Fills the tree's entries, which are empty, from the input itself or from one of its members. */
static bool list_source(struct unpacking *job, const struct entry *source, uint64_t lead,
			const char *name, unsigned depth)
{
	struct tree *tree = job->tree;
	struct input_stream stream;
	bool ok = stream_open(job, source, lead, depth, &stream);

	if (!depth) {
		tree->packing = stream.outermost;
		tree->type = tree->packing ? TREE_PACKED : TREE_FILE;
	}
	if (ok && packing_is_package(stream.format) && job->rules->skips_code)
		ok = fail(job->err, ST_UNOPENED,
			  "a Debian or RPM package can be checked, but not scrubbed");
	else if (ok && stream.format)
		ok = stream_list_members(&stream) &&
		     members_settle(tree, job->rules->limits, job->err);
	else if (ok)
		ok = list_other(&stream, name, !depth);
	stream_close(&stream);
	if (!ok && job->err->status == ST_CORRUPT && packing_part_refusal(name))
		return fail(job->err, ST_UNOPENED, "%s", packing_part_refusal(name));
	return ok && (!stream.format || open_members(job, stream.depth + 1));
}

/* Appends the entries of `inner` as the contents of the folder that entry `index` becomes. */
static bool graft(struct unpacking *job, size_t index, const struct tree *inner)
{
	struct tree *tree = job->tree;
	const char *folder = tree->entries.at[index].path;

	tree->entries.at[index] = (struct entry){ .path = folder,
						  .type = ENTRY_FOLDER,
						  .implied = !inner->lists_top };
	vec_each(entry, &inner->entries) {
		const char *joined = path_join(&tree->text, folder, entry->path, job->err);

		entry->path = joined ? member_path(tree, joined, job->err) : NULL;
		if (!entry->path || !vec_push(&tree->entries, job->err, *entry))
			return false;
	}
	return true;
}

/* Lists a member that is an archive. If it cannot be read, it stays a file, and its `unopened` says
 * why. */
static bool open_member(struct unpacking *job, size_t index, uint64_t lead, unsigned depth)
{
	struct tree *tree = job->tree;
	const struct tree outer = *tree;
	struct entry *member = &outer.entries.at[index];
	struct error *err = job->err;

	if (!limit_check(job->rules->limits, LIMIT_NESTING, depth, err))
		return false;
	tree->entries = TREE_EMPTY.entries;
	tree->lists_top = false;

	bool ok = list_source(job, member, lead, path_base(member->path), depth);
	const struct tree inner = *tree;
	tree->entries = outer.entries;
	tree->lists_top = outer.lists_top;
	if (ok)
		ok = graft(job, index, &inner);
	else if (err->status == ST_CORRUPT || err->status == ST_UNOPENED)
		ok = (member->unopened = arena_copy(&tree->text, span_of(err->text), err)) != NULL;
	else
		ok = err->status == ST_NOT_CAPTURE;
	free(inner.entries.at);
	return ok;
}

/* The archive behind a script or a program becomes a member of its own. */
static bool open_payload(struct unpacking *job, size_t index, unsigned depth)
{
	struct tree *tree = job->tree;
	struct entry *file = &tree->entries.at[index], archive;
	struct payload payload;
	struct reader reader;

	if (job->rules->skips_code)
		return true;
	if (!reader_open(tree, file, &reader, job->err) ||
	    !reader_close(&reader, payload_find(&reader, &payload, job->err), job->err))
		return false;
	if (!payload.exists)
		return true;
	if (!entry_slice(tree, file, (struct range){ payload.from, file->size }, &archive,
			 job->err))
		return false;
	file->size = payload.from + payload.lead;
	return vec_push(&tree->entries, job->err, archive) &&
	       open_member(job, tree->entries.len - 1, payload.lead, depth);
}

static bool open_members(struct unpacking *job, unsigned depth)
{
	struct tree *tree = job->tree;
	struct buf head = { 0 };
	bool ok = true;

	if (tree_has_name(tree, job->rules->wanted_name))
		return true;
	for (size_t i = 0, count = tree->entries.len; ok && i < count; i++) {
		const struct entry *entry = &tree->entries.at[i];
		const char *name = path_base(entry->path);

		if (entry->type != ENTRY_FILE)
			continue;
		ok = tree_load(tree, entry, PACKING_HEAD_SIZE, &head, job->err);
		if (ok && packing_is_likely(buf_span(&head), name)) {
			ok = open_member(job, i, 0, depth);
		} else if (ok) {
			tree->holds_code |= job->rules->wants_content(buf_span(&head));
			ok = open_payload(job, i, depth);
		}
	}
	buf_free(&head);
	tree_sort(tree);
	return ok;
}

static bool add_to_hash(void *hash, struct span chunk, uint64_t offset, struct error *err)
{
	(void)offset;
	return sha256_add(hash, chunk, err);
}

bool input_file_list(struct tree *tree, const struct listing_rules *rules, struct error *err)
{
	struct unpacking job = { .tree = tree, .rules = rules, .err = err };
	const struct entry whole = { .path = "",
				     .size = (uint64_t)tree->input_stat.st_size,
				     .holder = HELD_IN_INPUT };
	bool seekable =
		S_ISREG(tree->input_stat.st_mode) && lseek(tree->input_fd, 0, SEEK_CUR) == 0;

	activity_begin("reading", seekable ? whole.size : 0);
	if (!list_source(&job, seekable ? &whole : NULL, 0, path_base(tree->name), 0))
		return false;
	if (tree->type == TREE_FILE && !open_payload(&job, 0, 1))
		return false;
	if (tree->entries.len > 1)
		tree->type = TREE_PACKED;
	tree_sort(tree);
	/* A pipe was hashed as it was read. */
	return !seekable || !tree->input_hash.state ||
	       tree_stream(tree, &whole, 0, add_to_hash, &tree->input_hash, err);
}
