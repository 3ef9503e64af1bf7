#include "store/unpack.h"

#include "base/activity.h"
#include "store/decoder.h"
#include "store/zip_directory.h"

#include <archive.h>
#include <archive_entry.h>

#define TAR_BLOCK 512
#define TAR_END_MARK (2 * TAR_BLOCK)
/* Enough for a few headers, since the data between them is skipped. */
#define HEADER_CHUNK (8 * KIB)

struct unpacker {
	struct tree *tree;
	const struct listing_rules *rules;
	struct decoder decoder;
	bool spooling;     /* the stream is being copied to tree->stream_fd as it is read */
	uint64_t position; /* of reading */
	uint64_t stream_len, spool_len, unpacked;
	uint64_t members_end; /* in a tar */
	struct buf block;
	struct archive *archive;
	struct error *err;
};

static bool spool_failed(const struct unpacker *u)
{
	return fail_errno(u->err, "cannot write the spool in %s", u->rules->spool_folder);
}

static bool next_block(struct unpacker *u, struct span *block_ret)
{
	*block_ret = buf_span(&u->block);
	if (u->spooling) {
		if (!decoder_read(&u->decoder, *block_ret, &block_ret->len) ||
		    !limit_check(u->rules->limits, LIMIT_UNPACKED_SIZE, u->position, u->err))
			return false;
		if (!io_write_sparse(u->tree->stream_fd, u->position, *block_ret))
			return spool_failed(u);
		u->stream_len += block_ret->len;
	} else {
		block_ret->len = min_size(u->tree->packing == PACKING_TAR ? HEADER_CHUNK : IO_CHUNK,
					  u->stream_len - min_size(u->position, u->stream_len));
		if (!io_read_at(u->tree->stream_fd, u->position, *block_ret))
			return errno == ENODATA
				       ? fail(u->err, ST_SYSTEM, "changed while it was being read")
				       : fail_errno(u->err, "cannot read");
	}
	u->position += block_ret->len;
	return activity_continue(u->err);
}

static bool finish_spooling(struct unpacker *u)
{
	struct span block = { .len = 1 };

	if (!u->spooling)
		return true;
	while (block.len)
		if (!next_block(u, &block))
			return false;
	u->spooling = false;
	return io_set_length(u->tree->stream_fd, u->stream_len) || spool_failed(u);
}

static la_ssize_t on_read(struct archive *archive, void *context, const void **block_ret)
{
	struct span block;

	(void)archive;
	if (!next_block(context, &block))
		return -1;
	*block_ret = block.data;
	return (la_ssize_t)block.len;
}

static la_int64_t on_skip(struct archive *archive, void *context, la_int64_t wanted)
{
	struct unpacker *u = context;
	size_t len = u->spooling ? 0 : min_size(wanted, u->stream_len - u->position);

	(void)archive;
	u->position += len;
	return (la_int64_t)len;
}

static la_int64_t on_seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct unpacker *u = context;
	uint64_t base = whence == SEEK_END ? u->stream_len : whence == SEEK_CUR ? u->position : 0;

	(void)archive;
	if (base + offset > u->stream_len)
		return ARCHIVE_FATAL;
	return (la_int64_t)(u->position = base + offset);
}

/* An error that one of our callbacks met is the better explanation. */
static bool damaged(const struct unpacker *u, const char *detail)
{
	if (u->err->status != ST_OK)
		return false;
	if (archive_errno(u->archive) == ENOMEM)
		return fail_memory(u->err);
	return fail(u->err, ST_CORRUPT, "the %s archive is damaged or cut short (%s)",
		    u->tree->packing == PACKING_ZIP ? "zip" : "tar",
		    detail && *detail ? detail : "no detail");
}

static bool library_failed(const struct unpacker *u)
{
	return damaged(u, archive_error_string(u->archive));
}

/* Writes by offset and sets the length afterwards, so that holes stay holes, the last one too. */
static bool extract(struct unpacker *u, struct entry *entry)
{
	const void *data;
	la_int64_t offset;
	size_t len, end = 0;
	int result;

	if (u->tree->spool_fd < 0 && !tree_open_spool(u->rules, &u->tree->spool_fd, u->err))
		return false;
	entry->holder = HELD_IN_SPOOL;
	entry->place = u->spool_len;
	while ((result = archive_read_data_block(u->archive, &data, &len, &offset)) == ARCHIVE_OK) {
		struct span block = { (uint8_t *)(uintptr_t)data, len };

		if (!span_holds((struct span){ NULL, entry->size }, offset, len) ||
		    (size_t)offset < end)
			return damaged(u, "a member's data does not fit its size");
		if (!io_write_sparse(u->tree->spool_fd, entry->place + offset, block))
			return spool_failed(u);
		end = offset + len;
	}
	if (result != ARCHIVE_EOF)
		return library_failed(u);
	if (u->tree->packing == PACKING_ZIP && end != entry->size)
		return damaged(u, "a member is shorter than its stated size");
	u->spool_len += align_up(entry->size, 4 * KIB);
	return io_set_length(u->tree->spool_fd, u->spool_len) || spool_failed(u);
}

static bool locate(struct unpacker *u, struct archive_entry *member, struct entry *entry)
{
	entry->size = (uint64_t)archive_entry_size(member);
	if (!limit_check(u->rules->limits, LIMIT_UNPACKED_SIZE,
			 max_size(entry->size, u->unpacked += entry->size), u->err))
		return false;
	if (u->tree->packing == PACKING_ZIP || archive_entry_sparse_count(member))
		return extract(u, entry);
	entry->holder = HELD_IN_STREAM;
	entry->place = (uint64_t)archive_filter_bytes(u->archive, 0);
	if (archive_read_data_skip(u->archive) != ARCHIVE_OK)
		return library_failed(u);
	return archive_filter_bytes(u->archive, 0) - entry->place ==
		       align_up(entry->size, TAR_BLOCK) ||
	       damaged(u, "a member's data does not fit its size");
}

static bool names_owner(struct archive_entry *member)
{
	const char *user = archive_entry_uname(member);

	/* A zip cannot say "no time": its earliest is 1980. */
	return (user && *user) || archive_entry_uid(member) ||
	       archive_entry_mtime(member) > 400000000;
}

static bool add_member(struct unpacker *u, struct archive_entry *member)
{
	struct tree *tree = u->tree;
	const char *name = archive_entry_pathname(member), *hard = archive_entry_hardlink(member);
	const char *soft = archive_entry_symlink(member);
	struct stat st = { .st_mode = hard ? S_IFREG : archive_entry_filetype(member) };

	/* A name in an unknown encoding is no name that the format defines. */
	if (!name && !(name = arena_printf(&tree->text, u->err, "unnamed-%zu", tree->entries.len)))
		return false;

	struct entry entry = entry_from_stat(member_path(tree, name, u->err), &st);
	bool ok = entry.path &&
		  limit_check(u->rules->limits, LIMIT_MEMBERS, tree->entries.len, u->err);
	if (ok && hard)
		ok = (entry.source = member_path(tree, hard, u->err)) != NULL;
	else if (ok && entry.type == ENTRY_LINK)
		ok = (entry.source = arena_copy(&tree->text, span_of(soft ? soft : "?"), u->err)) !=
		     NULL;
	else if (ok && entry.type == ENTRY_FILE)
		ok = locate(u, member, &entry);
	if (ok && (hard || entry.type != ENTRY_FILE))
		ok = archive_read_data_skip(u->archive) == ARCHIVE_OK || library_failed(u);
	if (!ok)
		return false;
	const char *owner = archive_entry_uname(member);
	if (owner && !texts_add(&tree->texts, TEXT_OWNER, span_of(owner), u->err))
		return false;
	u->members_end = (uint64_t)archive_filter_bytes(u->archive, 0);
	tree->names_owners |= names_owner(member);
	tree->lists_top |= !*entry.path;
	return *entry.path ? vec_push(&tree->entries, u->err, entry)
			   : entry.type == ENTRY_FOLDER || damaged(u, "a member has no name");
}

static bool open_archive(struct unpacker *u)
{
	archive_read_free(u->archive);
	if (!(u->archive = archive_read_new()))
		return fail_memory(u->err);

	/* Only a zip's central directory tells a whole file from a cut one. */
	bool ok =
		u->tree->packing == PACKING_ZIP
			? archive_read_support_format_zip_seekable(u->archive) == ARCHIVE_OK &&
				  archive_read_set_seek_callback(u->archive, on_seek) == ARCHIVE_OK
			: archive_read_support_format_tar(u->archive) == ARCHIVE_OK &&
				  archive_read_set_options(u->archive,
							   "tar:read_concatenated_archives") ==
					  ARCHIVE_OK;
	/* archive_read_open2 would go on, and crash, if the first of these failed. */
	if (!ok || archive_read_set_callback_data(u->archive, u) != ARCHIVE_OK ||
	    archive_read_set_read_callback(u->archive, on_read) != ARCHIVE_OK ||
	    archive_read_set_skip_callback(u->archive, on_skip) != ARCHIVE_OK)
		return fail_memory(u->err);
	u->position = 0;
	if (archive_read_open1(u->archive) == ARCHIVE_OK)
		return true;
	/* Under a tarball's name it is damage, which a search must report and not pass over. */
	if (u->spooling && u->tree->packing != PACKING_TAR && u->err->status == ST_OK &&
	    archive_errno(u->archive) != ENOMEM && !packing_of_name(u->tree->name, NULL))
		return fail(u->err, ST_NOT_CAPTURE,
			    "not a capture: compressed, but no tar archive");
	return library_failed(u);
}

/* *member_ret is NULL at the end. */
static bool next_member(struct unpacker *u, struct archive_entry **member_ret)
{
	int result = archive_read_next_header(u->archive, member_ret);
	const char *message = archive_error_string(u->archive);

	if (result == ARCHIVE_EOF)
		*member_ret = NULL;
	/* A name that the locale cannot spell is only a warning, and the member is still whole. */
	return result == ARCHIVE_OK || result == ARCHIVE_EOF ||
	       (result == ARCHIVE_WARN && message && strstr(message, "converted")) ||
	       library_failed(u);
}

static bool zip_is_wanted(struct unpacker *u)
{
	struct archive_entry *member;

	if (!open_archive(u))
		return false;
	while (next_member(u, &member)) {
		if (!member)
			return fail(u->err, ST_NOT_CAPTURE, "not a capture: it holds no %s",
				    u->rules->wanted_name);

		const char *name = archive_entry_pathname(member);
		if (name && (u->rules->wants_content ||
			     strcmp(path_base(name), u->rules->wanted_name) == 0))
			return true;
	}
	return false;
}

static bool read_members(struct unpacker *u)
{
	bool is_zip = u->tree->packing == PACKING_ZIP;
	struct archive_entry *member;
	uint64_t count = 0;

	if ((is_zip && !(finish_spooling(u) && zip_is_wanted(u))) || !open_archive(u))
		return false;
	do {
		if (!next_member(u, &member) || (member && !add_member(u, member)))
			return false;
		count += member != NULL;
	} while (member);
	if (u->err->status != ST_OK || !finish_spooling(u))
		return false;
	if (is_zip)
		return zip_directory_check(&(struct reader){ NULL, "zip directory",
							     u->tree->stream_fd,
							     .size = u->stream_len },
					   count, u->err);
	/* libarchive takes a tar that stops between two members for a whole one. */
	return (u->stream_len >= u->members_end + TAR_END_MARK && u->stream_len % TAR_BLOCK == 0) ||
	       damaged(u, "the end mark is missing");
}

static bool list_single_file(struct unpacker *u)
{
	struct entry entry = { path_base(u->tree->name), .holder = HELD_IN_STREAM };

	if (!finish_spooling(u))
		return false;
	entry.size = u->stream_len;
	return vec_push(&u->tree->entries, u->err, entry);
}

static bool open_stream(struct unpacker *u, bool seekable)
{
	struct tree *tree = u->tree;

	tree->packing = u->decoder.packing;
	tree->type = tree->packing ? TREE_PACKED : TREE_FILE;
	u->spooling = !seekable || u->decoder.state;
	if (u->spooling)
		return tree_open_spool(u->rules, &tree->stream_fd, u->err);
	u->stream_len = (uint64_t)tree->input_stat.st_size;
	return (tree->stream_fd = dup(tree->input_fd)) >= 0 || fail_errno(u->err, "cannot open");
}

bool unpack(struct tree *tree, const struct listing_rules *rules, struct error *err)
{
	struct unpacker u = { tree, rules, .err = err };
	bool seekable =
		S_ISREG(tree->input_stat.st_mode) && lseek(tree->input_fd, 0, SEEK_CUR) == 0;

	activity_begin("reading", seekable ? (uint64_t)tree->input_stat.st_size : 0);

	bool ok = decoder_open(&u.decoder, tree->input_fd, err) &&
		  buf_reset(&u.block, IO_CHUNK, err) && open_stream(&u, seekable) &&
		  (tree->packing ? read_members(&u) && members_settle(tree, rules->limits, err)
				 : list_single_file(&u));

	archive_read_free(u.archive);
	decoder_close(&u.decoder);
	buf_free(&u.block);
	return ok;
}
