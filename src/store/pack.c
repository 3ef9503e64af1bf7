#include "store/pack.h"

#include "base/activity.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <zstd.h>

#define ZSTD_LEVEL 3
/* The output is the same for any number of workers, as long as this is. */
#define ZSTD_JOB_SIZE (4 * MIB)
#define ZSTD_WORKERS_MOST 32
#define PADDING_MOST (16 * MIB)
#define WRITEBACK_STEP (8 * MIB)

struct packer {
	struct sink *sink;
	int fd;
	struct archive *archive;
	ZSTD_CCtx *zstd; /* libarchive would write no checksum */
	struct buf packed;
	uint64_t unsynced;
	uint64_t member_left;
	bool stopped;
	struct error *err;
};

static bool put(struct packer *p, struct span bytes)
{
	if (!sha256_tap(&p->sink->output_hash, bytes, p->err))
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

static bool compress(struct packer *p, struct span bytes, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer in = { bytes.data, bytes.len, 0 };
	size_t left;

	do {
		ZSTD_outBuffer out = { p->packed.data, p->packed.len, 0 };

		left = ZSTD_compressStream2(p->zstd, &out, &in, directive);
		if (ZSTD_isError(left))
			return fail(p->err, ST_SYSTEM, "cannot compress %s: %s", p->sink->name,
				    ZSTD_getErrorName(left));
		if (!put(p, (struct span){ p->packed.data, out.pos }))
			return false;
	} while (directive == ZSTD_e_end ? left != 0 : in.pos < in.size);
	return true;
}

static la_ssize_t on_write(struct archive *archive, void *context, const void *data, size_t len)
{
	struct packer *p = context;
	struct span bytes = { (uint8_t *)(uintptr_t)data, len };

	(void)archive;
	/* libarchive is never told of a failure: its zip writer would keep a pointer into the data
	 * that it was given, and read it when it is freed. Once stopped, its output goes nowhere.
	 */
	if (!p->stopped && !(p->zstd ? compress(p, bytes, ZSTD_e_continue) : put(p, bytes)))
		p->stopped = true;
	return (la_ssize_t)len;
}

static bool library_failed(struct packer *p)
{
	const char *message = archive_error_string(p->archive);

	return !p->stopped && fail(p->err, ST_SYSTEM, "cannot write %s: %s", p->sink->name,
				   message ? message : "out of memory");
}

static bool start_zstd(struct packer *p, unsigned threads)
{
	if (!(p->zstd = ZSTD_createCCtx()))
		return fail_memory(p->err);
	ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_compressionLevel, ZSTD_LEVEL);
	ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_checksumFlag, 1);
	/* A library built without threads refuses these, and works on the calling one. */
	ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_nbWorkers,
			       (int)min_size(threads, ZSTD_WORKERS_MOST));
	ZSTD_CCtx_setParameter(p->zstd, ZSTD_c_jobSize, ZSTD_JOB_SIZE);
	return buf_reset(&p->packed, IO_CHUNK, p->err);
}

static bool start(struct packer *p, unsigned threads)
{
	enum packing packing = p->sink->packing;
	struct archive *a = p->archive = archive_write_new();

	if (!a)
		return fail_memory(p->err);

	int result = packing == PACKING_ZIP ? archive_write_set_format_zip(a)
					    : archive_write_set_format_gnutar(a);
	if (result == ARCHIVE_OK && packing == PACKING_GZIP &&
	    (result = archive_write_add_filter_gzip(a)) == ARCHIVE_OK)
		result = archive_write_set_filter_option(a, "gzip", "timestamp", NULL);
	if (result == ARCHIVE_OK && packing == PACKING_XZ)
		result = archive_write_add_filter_xz(a);
	if (result == ARCHIVE_OK && packing == PACKING_BZIP2)
		result = archive_write_add_filter_bzip2(a);
	/* No blocking: it would cost a copy, and pad compressed output. */
	if (result != ARCHIVE_OK || archive_write_set_bytes_per_block(a, 0) != ARCHIVE_OK ||
	    archive_write_open(a, p, NULL, on_write, NULL) != ARCHIVE_OK)
		return library_failed(p);
	return packing != PACKING_ZSTD || start_zstd(p, threads);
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

	/* A warning is about spelling a name in the locale, and the name is written as it is. */
	int result = archive_entry_pathname(member) ? archive_write_header(p->archive, member)
						    : ARCHIVE_FATAL;
	bool ok = result == ARCHIVE_OK || result == ARCHIVE_WARN;
	archive_entry_free(member);
	p->member_left = ok ? size : 0;
	return (ok && !p->stopped) || library_failed(p);
}

static bool write_data(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct packer *p = context;

	(void)offset;
	(void)err;
	activity_advance(chunk.len);
	p->member_left -= chunk.len;
	return (archive_write_data(p->archive, chunk.data, chunk.len) == (la_ssize_t)chunk.len &&
		!p->stopped) ||
	       library_failed(p);
}

static bool write_item(struct packer *p, const struct item *item)
{
	struct reader reader;

	if (item->origin->type != ENTRY_FILE)
		return write_header(p, item->path, item->origin, 0);
	if (!item_open(p->sink, item, &reader, p->err))
		return false;

	bool ok = write_header(p, item->path, item->origin, item_size(item)) &&
		  reader_stream(&reader, 0, write_data, p, p->err);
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

bool pack(struct sink *sink, const struct items *items, int fd, unsigned threads, struct error *err)
{
	static const struct entry top = { .type = ENTRY_FOLDER };
	struct packer p = { sink, fd, .err = err };
	bool started = start(&p, threads), ok = started && write_header(&p, "", &top, 0);

	vec_each(item, items)
		ok = ok && write_item(&p, item);
	ok = ok && tree_unchanged(sink->tree, err);
	if (started && !ok)
		spoil(&p);
	/* Write errors can surface as late as this. */
	ok = ok &&
	     ((archive_write_close(p.archive) == ARCHIVE_OK && !p.stopped) || library_failed(&p)) &&
	     (!p.zstd || compress(&p, (struct span){ 0 }, ZSTD_e_end));
	p.stopped = true;
	/* Closing would first compress zeros for the rest of the member. Not closing leaks a
	 * little. */
	if (p.member_left > PADDING_MOST)
		archive_write_fail(p.archive);
	archive_write_free(p.archive);
	ZSTD_freeCCtx(p.zstd);
	buf_free(&p.packed);
	return ok;
}
