#include "store/pack.h"

#include "base/activity.h"
#include "base/text.h"
#include "store/member_order.h"
#include "store/tar_text.h"
#include "store/zstd_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>

#define PADDING_MOST (16 * MIB)
#define WRITEBACK_STEP (8 * MIB)

struct packer {
	struct sink *sink;
	int fd;
	struct archive *archive;
	struct archive *compressor; /* if libarchive compresses the tar */
	bool in_header;
	struct zstd_writer zstd;
	struct member_order order;
	uint64_t unsynced;
	uint64_t member_size, member_left;
	bool stopped;
	struct error *err;
};

static bool put(void *packer, struct span bytes)
{
	struct packer *p = packer;

	if (!activity_continue(p->err) || !sha256_tap(&p->sink->output_hash, bytes, p->err))
		return false;
	if (!io_write(p->fd, bytes)) {
		p->stopped = true;
		return activity_continue(p->err) &&
		       fail_errno(p->err, "cannot write %s", p->sink->name);
	}
	if ((p->unsynced += bytes.len) >= WRITEBACK_STEP) {
		io_start_writeback(p->fd, p->unsynced);
		p->unsynced = 0;
	}
	return true;
}

static bool is_zstd(const struct packer *p)
{
	return p->sink->packing == PACKING_ZSTD;
}

static bool is_tar(const struct packer *p)
{
	return p->sink->packing != PACKING_ZIP && p->sink->packing != PACKING_7Z;
}

static bool library_failed_in(struct packer *p, struct archive *archive)
{
	const char *message = archive_error_string(archive);

	return !p->stopped && fail(p->err, ST_SYSTEM, "cannot write %s: %s", p->sink->name,
				   message ? message : "out of memory");
}

static bool library_failed(struct packer *p)
{
	return library_failed_in(p, p->archive);
}

static bool compress_and_put(struct packer *p, struct span bytes)
{
	if (!p->compressor)
		return is_zstd(p) ? zstd_writer_add(&p->zstd, bytes) : put(p, bytes);
	return archive_write_data(p->compressor, bytes.data, bytes.len) == (la_ssize_t)bytes.len ||
	       library_failed_in(p, p->compressor);
}

/* libarchive is never told of a failure: its zip writer would keep a pointer into the data that it
 * was given, and read it when it is freed. Once stopped, its output goes nowhere. */
static la_ssize_t on_write(struct archive *archive, void *context, const void *data, size_t len)
{
	struct packer *p = context;
	struct span bytes = { .data = data, .len = len };
	uint8_t header[TAR_BLOCK];

	if (archive == p->archive && p->in_header && len == TAR_BLOCK) {
		bytes.data = memcpy(header, data, len);
		tar_drop_owner(MUT_OF_ARRAY(header));
	}
	if (!p->stopped && !(archive == p->archive ? compress_and_put(p, bytes) : put(p, bytes)))
		p->stopped = true;
	return (la_ssize_t)len;
}

static int choose_format(struct archive *a, enum packing packing)
{
	if (packing == PACKING_ZIP)
		return archive_write_set_format_zip(a);
	return packing == PACKING_7Z ? archive_write_set_format_7zip(a)
				     : archive_write_set_format_gnutar(a);
}

static int choose_filter(struct archive *a, enum packing packing)
{
	switch (packing) {
	case PACKING_GZIP:
		if (archive_write_add_filter_gzip(a) != ARCHIVE_OK)
			return ARCHIVE_FATAL;
		return archive_write_set_filter_option(a, "gzip", "timestamp", NULL);
	case PACKING_XZ:
		return archive_write_add_filter_xz(a);
	case PACKING_BZIP2:
		return archive_write_add_filter_bzip2(a);
	default:
		return archive_write_add_filter_lz4(a);
	}
}

/* No blocking: it would cost a copy, and pad compressed output. */
static bool open_writer(struct packer *p, struct archive *a)
{
	return archive_write_set_bytes_per_block(a, 0) == ARCHIVE_OK &&
	       archive_write_open(a, p, NULL, on_write, NULL) == ARCHIVE_OK;
}

/* It is a writer of its own, so that on_write sees the tar's headers first. */
static bool start_compressor(struct packer *p)
{
	struct archive *a = p->compressor = archive_write_new();
	struct archive_entry *only = a ? archive_entry_new() : NULL;

	if (!only)
		return fail_memory(p->err);
	archive_entry_set_filetype(only, AE_IFREG);

	bool ok = archive_write_set_format_raw(a) == ARCHIVE_OK &&
		  choose_filter(a, p->sink->packing) == ARCHIVE_OK && open_writer(p, a) &&
		  archive_write_header(a, only) == ARCHIVE_OK;
	archive_entry_free(only);
	return ok || library_failed_in(p, a);
}

static bool start(struct packer *p)
{
	if (!(p->archive = archive_write_new()))
		return fail_memory(p->err);
	if (choose_format(p->archive, p->sink->packing) != ARCHIVE_OK ||
	    !open_writer(p, p->archive))
		return library_failed(p);
	if (!is_tar(p) || p->sink->packing == PACKING_TAR)
		return true;
	return is_zstd(p) ? zstd_writer_start(&p->zstd) : start_compressor(p);
}

static bool write_header(struct packer *p, const char *path, const struct entry *origin,
			 uint64_t size)
{
	static const mode_t modes[] = { [ENTRY_FILE] = AE_IFREG | PRIVATE_FILE,
					[ENTRY_FOLDER] = AE_IFDIR | PRIVATE_FOLDER,
					[ENTRY_LINK] = AE_IFLNK | 0777 };
	struct archive_entry *member = archive_entry_new();
	struct span top = sink_top_folder(p->sink);
	char name[2 * PATH_MAX];

	if (!member)
		return fail_memory(p->err);
	snprintf(name, sizeof name, "%.*s/%s", (int)top.len, (const char *)top.data, path);
	archive_entry_copy_pathname(member, name);
	archive_entry_set_mode(member, modes[origin->type]);
	archive_entry_set_size(member, (la_int64_t)size);
	if (origin->type == ENTRY_LINK)
		archive_entry_copy_symlink(member, origin->source);

	p->in_header = is_tar(p);

	int result = archive_entry_pathname(member) ? archive_write_header(p->archive, member)
						    : ARCHIVE_FATAL;
	bool ok = result == ARCHIVE_OK;
	p->in_header = false;
	archive_entry_free(member);
	p->member_size = p->member_left = ok ? size : 0;
	return (ok && !p->stopped) || library_failed(p);
}

static bool write_bytes(struct packer *p, struct span bytes)
{
	activity_advance(bytes.len);
	p->member_left -= bytes.len;
	return (archive_write_data(p->archive, bytes.data, bytes.len) == (la_ssize_t)bytes.len &&
		!p->stopped) ||
	       library_failed(p);
}

static bool write_hole_up_to(struct packer *p, uint64_t offset)
{
	for (uint64_t at; (at = p->member_size - p->member_left) < offset;)
		if (!activity_continue(p->err) || !write_bytes(p, io_zeros(offset - at)))
			return false;
	return true;
}

static bool write_data(void *packer, struct span chunk, uint64_t offset, struct error *err)
{
	(void)err;
	return write_hole_up_to(packer, offset) && write_bytes(packer, chunk);
}

static bool write_item(struct packer *p, const struct ordered_item *next)
{
	const struct item *item = next->item;
	struct reader reader;

	if (item->origin->type != ENTRY_FILE)
		return write_header(p, item->path, item->origin, 0);
	if (!item_open(p->sink, item, &reader, p->err))
		return false;

	bool ok = write_header(p, item->path, item->origin, reader.size);
	/* Behind the header, so that the frame does not end between two members. */
	if (ok && next->has_twin && !p->zstd.looks_far)
		ok = zstd_writer_look_far(&p->zstd, p->order.reach);
	ok = ok && reader_stream_data(&reader, write_data, p, p->err) &&
	     write_hole_up_to(p, reader.size);
	return reader_close(&reader, ok, p->err);
}

/* tar takes a stream that stops between two members for a whole one, so start one more. */
static void spoil(struct packer *p)
{
	static const struct entry file = { .type = ENTRY_FILE };
	struct error first = *p->err;

	if (p->sink->packing == PACKING_TAR && !p->member_left && !p->stopped)
		(void)write_header(p, "INCOMPLETE", &file, MIB);
	*p->err = first;
	p->stopped = true;
}

static bool write_items(struct packer *p, const struct items *items)
{
	static const struct entry top = { .type = ENTRY_FOLDER };
	uint64_t reach = is_zstd(p) ? zstd_reach_most(p->sink->memory) : 0;

	if (!member_order_make(p->sink, items, reach, &p->order, p->err) ||
	    !write_header(p, "", &top, 0))
		return false;
	for (size_t i = 0; i < items->len; i++)
		if (!write_item(p, &p->order.at[i]))
			return false;
	return tree_unchanged(p->sink->tree, p->err);
}

/* Write errors can surface as late as this. */
static bool finish(struct packer *p)
{
	if (archive_write_close(p->archive) != ARCHIVE_OK || p->stopped)
		return library_failed(p);
	if (p->compressor && (archive_write_close(p->compressor) != ARCHIVE_OK || p->stopped))
		return library_failed_in(p, p->compressor);
	return !is_zstd(p) || zstd_writer_finish(&p->zstd);
}

bool pack_archive(struct sink *sink, const struct items *items, int fd, unsigned threads,
		  struct error *err)
{
	struct packer p = { .sink = sink, .fd = fd, .err = err };

	p.zstd = (struct zstd_writer){
		.emit = put, .context = &p, .threads = threads, .memory = sink->memory, .err = err
	};

	bool started = start(&p), ok = started && write_items(&p, items);
	if (started && !ok)
		spoil(&p);
	ok = ok && finish(&p);
	p.stopped = true;
	/* Closing would first compress zeros for the rest of the member. Not closing leaks a
	 * little. */
	if (p.member_left > PADDING_MOST || activity_interrupted())
		archive_write_fail(p.archive);
	archive_write_free(p.archive);
	archive_write_free(p.compressor);
	zstd_writer_free(&p.zstd);
	free(p.order.at);
	return ok;
}

static bool is_ascii(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.data[i] >= 0x80)
			return false;
	return true;
}

/* A tar's names are bytes. Those of a zip or 7z are Unicode, to which libarchive converts them by
 * the locale. */
static bool check_name(const struct sink *sink, struct span name, struct error *err)
{
	if (is_ascii(name) || (is_utf8(name) && MB_CUR_MAX > 1))
		return true;
	return fail(err, ST_REFUSED,
		    "%s: a zip or 7z cannot hold a name that is not %s; write a tar", sink->name,
		    is_utf8(name) ? "ASCII on a machine without the locale C.UTF-8" : "UTF-8");
}

bool pack_check_names(const struct sink *sink, const struct items *items, struct error *err)
{
	if (sink->type != TREE_PACKED ||
	    (sink->packing != PACKING_ZIP && sink->packing != PACKING_7Z))
		return true;
	vec_each(item, items)
		if (!check_name(sink, span_of(item->path), err) ||
		    (item->origin->type == ENTRY_LINK &&
		     !check_name(sink, span_of(item->origin->source), err)))
			return false;
	return check_name(sink, sink_top_folder(sink), err);
}
