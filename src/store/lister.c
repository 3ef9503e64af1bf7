#include "store/lister.h"

#include "base/activity.h"
#include "store/member.h"
#include "store/tar_text.h"
#include "store/zip_directory.h"

#include <archive.h>
#include <archive_entry.h>

#define TAR_END_MARK (2 * TAR_BLOCK)

struct lister {
	struct stream *stream;
	struct unpacking *job;
	struct archive *archive;
	struct zip_directory zip;
	/* In a tar: what lies between the members' data, and the data of those that are no files.
	 */
	struct ranges headers, notes;
	uint64_t data_end;
	size_t count; /* of the members before the present one */
	struct error *err;
};

static la_ssize_t on_read(struct archive *archive, void *context, const void **block_ret)
{
	const struct lister *l = context;
	uint64_t start = l->stream->position;
	struct mut_span block;

	(void)archive;
	if (!stream_next(l->stream, &block))
		return -1;
	if (l->zip.disk_count_at && l->zip.disk_count_at - start < block.len)
		block.data[l->zip.disk_count_at - start] = 1;
	*block_ret = block.data;
	return (la_ssize_t)block.len;
}

static la_int64_t on_skip(struct archive *archive, void *context, la_int64_t wanted)
{
	struct stream *stream = ((struct lister *)context)->stream;
	size_t len = stream->spooling ? 0 : min_size(wanted, stream->len - stream->position);

	(void)archive;
	stream->position += len;
	return (la_int64_t)len;
}

static la_int64_t on_seek(struct archive *archive, void *context, la_int64_t offset, int whence)
{
	struct stream *stream = ((struct lister *)context)->stream;
	uint64_t base = whence == SEEK_END   ? stream->len
			: whence == SEEK_CUR ? stream->position
					     : 0;

	(void)archive;
	if (base + offset > stream->len)
		return ARCHIVE_FATAL;
	return (la_int64_t)(stream->position = base + offset);
}

static bool is_tar(const struct lister *l)
{
	return l->stream->format == PACKING_TAR;
}

static uint64_t consumed(const struct lister *l)
{
	return (uint64_t)archive_filter_bytes(l->archive, 0);
}

static bool damaged(const struct lister *l, const char *detail)
{
	static const char *const names[] = { [PACKING_TAR] = "tar archive",
					     [PACKING_ZIP] = "zip archive",
					     [PACKING_7Z] = "7z archive",
					     [PACKING_DEB] = "Debian package",
					     [PACKING_RPM] = "RPM package" };

	return fail(l->err, ST_CORRUPT, "the %s is damaged or cut short (%s)",
		    names[l->stream->format], detail);
}

/* libarchive has one status for damage and for what it lacks; only its words tell them apart. */
static bool library_failed(const struct lister *l)
{
	static const struct {
		const char *words, *cause;
	} lacks[] = {
		{ "header too large", "an extended attribute of over 1 MiB" },
		{ "nreasonably large", "a huge extended attribute" },
		{ "encrypted", "an encrypted archive" },
		{ "codec", "its compression method" },
		{ "nsupported", "its compression method" },
		{ "not supported", "its compression method" },
	};
	const char *message = archive_error_string(l->archive);

	if (l->err->status != ST_OK) /* what one of our callbacks met is the better explanation */
		return false;
	if (archive_errno(l->archive) == ENOMEM)
		return fail_memory(l->err);
	for (size_t i = 0; message && i < COUNT_OF(lacks); i++)
		if (strstr(message, lacks[i].words))
			return fail(l->err, ST_UNOPENED,
				    "%s cannot be read; unpack it with `%s FILE`, and name what "
				    "comes out",
				    lacks[i].cause, is_tar(l) ? "tar xf" : "7z x");
	return damaged(l, message && *message ? message : "no detail");
}

/* Writes by offset and sets the length afterwards, so that holes stay holes, the last one too. */
static bool extract(struct lister *l, struct entry *entry)
{
	struct unpacking *job = l->job;
	const void *data;
	la_int64_t offset;
	size_t len, end = 0;
	int result;

	if (!unpacking_open_spool(job, &job->tree->spool_fd))
		return false;
	entry->holder = HELD_IN_SPOOL;
	entry->place = job->spool_end;
	job->spool_end += align_up(entry->size, 4 * KIB);
	while ((result = archive_read_data_block(l->archive, &data, &len, &offset)) == ARCHIVE_OK) {
		struct span block = { .data = data, .len = len };

		if (!span_holds((struct span){ .len = entry->size }, offset, len) ||
		    (size_t)offset < end)
			return damaged(l, "a member's data does not fit its size");
		if (!io_write_sparse(job->tree->spool_fd, entry->place + offset, block))
			return unpacking_spool_failed(job);
		if (!activity_continue(l->err))
			return false;
		end = offset + len;
	}
	if (result != ARCHIVE_EOF)
		return library_failed(l);
	if (!is_tar(l) && end != entry->size)
		return damaged(l, "a member is shorter than its stated size");
	return io_set_length(job->tree->spool_fd, job->spool_end) || unpacking_spool_failed(job);
}

static bool skip_data(struct lister *l)
{
	return archive_read_data_skip(l->archive) == ARCHIVE_OK || library_failed(l);
}

static bool locate(struct lister *l, struct archive_entry *member, struct entry *entry)
{
	uint64_t start = consumed(l);

	entry->size = (uint64_t)archive_entry_size(member);
	l->job->unpacked += entry->size;
	if (!limit_check(l->job->rules->limits, LIMIT_UNPACKED_SIZE,
			 max_size(entry->size, l->job->unpacked), l->err))
		return false;
	if (!is_tar(l) || archive_entry_sparse_count(member)) {
		bool ok = extract(l, entry) && skip_data(l);

		l->data_end = consumed(l);
		return ok;
	}
	entry->holder = (uint8_t)l->stream->holder;
	entry->place = l->stream->base + start;
	l->data_end = start + entry->size;
	return skip_data(l) && (consumed(l) - start == align_up(entry->size, TAR_BLOCK) ||
				damaged(l, "a member's data does not fit its size"));
}

/* In an incremental dump, a folder's data lists its names. libarchive gives only a tar's. */
static bool pass_over_data(struct lister *l, struct archive_entry *member)
{
	uint64_t start = consumed(l);

	if (!is_tar(l) && archive_entry_filetype(member) != AE_IFLNK && archive_entry_size(member))
		return damaged(l, "a member that is no file has data");
	if (!skip_data(l))
		return false;
	l->data_end = consumed(l);
	return !is_tar(l) || ranges_add(&l->notes, start, l->data_end - start, l->err);
}

static bool names_owner(struct archive_entry *member)
{
	const char *user = archive_entry_uname(member);

	/* A zip cannot say "no time": its earliest is 1980. */
	return (user && *user) || archive_entry_uid(member) ||
	       archive_entry_mtime(member) > 400000000;
}

/* NULL on failure. */
static const char *name_of(const struct lister *l, struct archive_entry *member)
{
	const char *name = archive_entry_pathname(member);

	if (l->stream->format == PACKING_ZIP && l->count < l->zip.members.len)
		return l->zip.members.at[l->count].name;
	if (!name)
		error_set(
			l->err, ST_UNOPENED,
			"a member's name cannot be read: it is damaged, or this machine lacks the "
			"locale C.UTF-8; unpack it with `7z x FILE`, and name what comes out");
	return name;
}

static bool describe(struct lister *l, struct archive_entry *member, struct entry *entry_ret)
{
	struct tree *tree = l->job->tree;
	const char *name = name_of(l, member);
	/* In an RPM, the last name of a file has the data, and the others come out empty. */
	const char *hard = is_tar(l) ? archive_entry_hardlink(member) : NULL;
	const char *soft = archive_entry_symlink(member);
	struct stat st = { .st_mode = hard ? S_IFREG : archive_entry_filetype(member) };

	if (!name)
		return false;
	if (S_ISLNK(st.st_mode) && !soft)
		return damaged(l, "a link's target cannot be read");
	if (S_ISREG(st.st_mode) && span_ends(span_of(name), "/") && !archive_entry_size(member))
		st.st_mode = S_IFDIR;
	*entry_ret = entry_from_stat(member_path(tree, name, l->err), &st);
	if (!entry_ret->path)
		return false;
	if (hard)
		entry_ret->source = member_path(tree, hard, l->err);
	else if (entry_ret->type == ENTRY_LINK)
		entry_ret->source = arena_copy(&tree->text, span_of(soft), l->err);
	else
		return true;
	return entry_ret->source != NULL;
}

static bool add_member(struct lister *l, struct archive_entry *member)
{
	struct tree *tree = l->job->tree;
	struct entry entry = { 0 };

	if (!describe(l, member, &entry) ||
	    !limit_check(l->job->rules->limits, LIMIT_MEMBERS, l->job->members, l->err))
		return false;
	if (is_tar(l) && !ranges_add(&l->headers, l->data_end, consumed(l) - l->data_end, l->err))
		return false;
	if (!(entry.type == ENTRY_FILE && !entry.source ? locate(l, member, &entry)
							: pass_over_data(l, member)))
		return false;
	tree->names_owners |= names_owner(member);
	if (!*entry.path) {
		tree->lists_top = true;
		return entry.type == ENTRY_FOLDER || damaged(l, "a member has no name");
	}
	l->job->members++;
	return vec_push(&tree->entries, l->err, entry);
}

static bool choose_format(struct lister *l)
{
	if (is_tar(l))
		return archive_read_support_format_tar(l->archive) == ARCHIVE_OK &&
		       archive_read_set_options(l->archive, "tar:read_concatenated_archives") ==
			       ARCHIVE_OK;
	if (packing_is_package(l->stream->format))
		return (l->stream->format == PACKING_DEB
				? archive_read_support_format_ar(l->archive)
				: archive_read_support_format_cpio(l->archive)) == ARCHIVE_OK;

	/* Only a zip's central directory tells a whole file from a cut one. */
	int result = l->stream->format == PACKING_ZIP
			     ? archive_read_support_format_zip_seekable(l->archive)
			     : archive_read_support_format_7zip(l->archive);
	return result == ARCHIVE_OK &&
	       archive_read_set_seek_callback(l->archive, on_seek) == ARCHIVE_OK;
}

static bool open_archive(struct lister *l)
{
	archive_read_free(l->archive);
	l->archive = archive_read_new();
	/* archive_read_open2 would go on, and crash, if the first of these failed. */
	if (!l->archive || !choose_format(l) ||
	    archive_read_set_callback_data(l->archive, l) != ARCHIVE_OK ||
	    archive_read_set_read_callback(l->archive, on_read) != ARCHIVE_OK ||
	    archive_read_set_skip_callback(l->archive, on_skip) != ARCHIVE_OK)
		return fail_memory(l->err);
	l->stream->position = 0;
	l->count = 0;
	return archive_read_open1(l->archive) == ARCHIVE_OK || library_failed(l);
}

/* *member_ret is NULL at the end. */
static bool next_member(struct lister *l, struct archive_entry **member_ret)
{
	int result = archive_read_next_header(l->archive, member_ret);
	const char *message = archive_error_string(l->archive);

	if (result == ARCHIVE_EOF)
		*member_ret = NULL;
	/* A name that the locale cannot spell is only a warning, and the member is still whole. */
	return result == ARCHIVE_OK || result == ARCHIVE_EOF ||
	       (result == ARCHIVE_WARN && message && strstr(message, "converted")) ||
	       library_failed(l);
}

/* Reads the rest of a member, whose start is in `chunk`, without storing it. */
static bool find_code_in(struct lister *l, struct buf *chunk, bool *found_ret)
{
	for (la_ssize_t got = 1; got; chunk->len += (size_t)got) {
		*found_ret = l->job->rules->find_code(buf_span(chunk)) < chunk->len;
		if (*found_ret || !activity_continue(l->err))
			return *found_ret;

		size_t kept = min_size(chunk->len, PACKING_HEAD_SIZE);
		memmove(chunk->data, chunk->data + chunk->len - kept, kept);
		chunk->len = kept;
		got = archive_read_data(l->archive, chunk->data + kept, IO_CHUNK - kept);
		if (got < 0)
			return library_failed(l);
	}
	return true;
}

static bool is_member_wanted(struct lister *l, const char *name, struct buf *chunk, bool *is_ret)
{
	const struct listing_rules *rules = l->job->rules;
	la_ssize_t len = archive_read_data(l->archive, chunk->data, PACKING_HEAD_SIZE);

	if (len < 0)
		return library_failed(l);
	chunk->len = (size_t)len;

	bool is_code = rules->wants_content(buf_span(chunk));
	l->job->tree->holds_code |= is_code;
	*is_ret = packing_is_likely(buf_span(chunk), name) ||
		  (!rules->skips_code && (is_code || span_starts(buf_span(chunk), "#!")));
	return *is_ret || rules->skips_code || find_code_in(l, chunk, is_ret);
}

/* A search meets zips of many gigabytes, such as checkpoints, that are not worth unpacking. */
static bool check_zip_is_wanted(struct lister *l)
{
	struct archive_entry *member = NULL;
	struct buf chunk = { 0 };
	bool is_wanted = l->zip.has_wanted_name;
	bool ok =
		is_wanted || !l->zip.members.len ||
		(buf_reset(&chunk, IO_CHUNK, l->err) && open_archive(l) && next_member(l, &member));

	for (; ok && member && !is_wanted; l->count++) {
		const char *name = name_of(l, member);

		ok = name && is_member_wanted(l, name, &chunk, &is_wanted) &&
		     (is_wanted || next_member(l, &member));
	}
	buf_free(&chunk);
	return ok && (is_wanted || fail(l->err, ST_NOT_CAPTURE, "not a capture: it holds no %s",
					l->job->rules->wanted_name));
}

static bool read_members(struct lister *l)
{
	struct archive_entry *member;

	if (!open_archive(l))
		return false;
	for (; next_member(l, &member); l->count++) {
		if (!member)
			return l->err->status == ST_OK;
		if (!add_member(l, member))
			return false;
	}
	return false;
}

static bool read_tar(struct lister *l)
{
	struct stream *tar = l->stream;

	if (!read_members(l) || !stream_finish(tar))
		return false;
	/* libarchive takes a tar that stops between two members for a whole one. */
	if (tar->len < align_up(l->data_end, TAR_BLOCK) + TAR_END_MARK || tar->len % TAR_BLOCK)
		return damaged(l, "the end mark is missing");
	if (!ranges_add(&l->headers, l->data_end, tar->len - l->data_end, l->err))
		return false;
	vec_each(between, &l->headers)
		if (!tar_note_text(tar, *between))
			return false;
	vec_each(note, &l->notes)
		if (!stream_note_text(tar, TEXT_ATTRIBUTE, *note))
			return false;
	return true;
}

static bool read_zip(struct lister *l)
{
	if (!stream_finish(l->stream) || !zip_directory_read(l->stream, &l->zip))
		return false;
	l->stream->len = l->zip.end;
	return check_zip_is_wanted(l) && read_members(l) &&
	       (l->count == l->zip.members.len || damaged(l, "its directory lists a member twice"));
}

/* Its start says where its header lies, which is its last part. */
static bool read_7z(struct lister *l)
{
	enum { START_SIZE = 32, HEADER_AT = 12, HEADER_SIZE_AT = 20 };
	struct stream *archive = l->stream;
	struct buf bytes = { 0 };
	bool ok = stream_finish(archive) && read_members(l) &&
		  stream_load(archive, 0, START_SIZE, &bytes);
	uint64_t end =
		ok ? START_SIZE + le64(bytes.data + HEADER_AT) + le64(bytes.data + HEADER_SIZE_AT)
		   : 0;

	for (; ok && end < archive->len; end += bytes.len)
		ok = stream_load(archive, end, min_size(archive->len - end, IO_CHUNK), &bytes) &&
		     (span_is_zero(buf_span(&bytes)) || damaged(l, "other bytes follow it"));
	buf_free(&bytes);
	return ok;
}

static bool read_package(struct lister *l)
{
	if (!stream_finish(l->stream) || !read_members(l))
		return false;
	vec_each(member, &l->job->tree->entries)
		if (span_starts(span_of(member->path), "data.tar"))
			return true;
	/* Nothing else tells of one that is cut between two members. */
	return l->stream->format == PACKING_RPM || damaged(l, "it has no data");
}

bool lister_read(struct stream *stream)
{
	struct lister l = { .stream = stream, .job = stream->job, .err = stream->job->err };
	bool ok = stream->format == PACKING_TAR   ? read_tar(&l)
		  : stream->format == PACKING_ZIP ? read_zip(&l)
		  : stream->format == PACKING_7Z  ? read_7z(&l)
						  : read_package(&l);

	archive_read_free(l.archive);
	free(l.zip.members.at);
	free(l.headers.at);
	free(l.notes.at);
	return ok;
}
