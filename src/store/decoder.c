/* gzip and zstd go through their own libraries: libarchive does not check a gzip stream's CRC,
 * and refuses the large windows of `zstd --long`. */
#include "store/decoder.h"

#include "base/activity.h"

#include <archive.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define GZIP_WINDOW (16 + MAX_WBITS)
#define ZSTD_WINDOW_MOST 31

static bool refill(struct decoder *d)
{
	if (d->unread.len || d->input_ended)
		return true;
	d->unread.data = d->input.data;
	if (!io_read(d->fd, buf_span(&d->input), &d->unread.len))
		return activity_continue(d->err) && fail_errno(d->err, "cannot read");
	d->input_ended = d->unread.len < d->input.len;
	activity_advance(d->unread.len);
	return activity_continue(d->err);
}

static la_ssize_t feed_libarchive(struct archive *archive, void *context, const void **block_ret)
{
	struct decoder *d = context;

	(void)archive;
	if (!refill(d))
		return -1;

	struct span block = d->unread;
	d->unread.len = 0;
	*block_ret = block.data;

	size_t data_len = block.len;
	while (data_len && !block.data[data_len - 1])
		data_len--;
	if (data_len)
		d->fed_data = d->fed + data_len;
	d->fed += block.len;
	return (la_ssize_t)block.len;
}

static bool damaged(struct decoder *d, const char *detail)
{
	return d->err->status == ST_OK &&
	       fail(d->err, ST_CORRUPT, "the compressed stream is damaged or cut short (%s)",
		    detail ? detail : "no detail");
}

static bool library_failed(struct decoder *d)
{
	if (d->err->status == ST_OK && archive_errno(d->state) == ENOMEM)
		return fail_memory(d->err);
	return damaged(d, archive_error_string(d->state));
}

/* libarchive takes anything that follows a bzip2 stream, and is no other one, for the end. */
static bool check_rest_is_padding(struct decoder *d)
{
	const void *block;

	while (!d->input_ended)
		if (feed_libarchive(d->state, d, &block) < 0)
			return false;
	return (uint64_t)archive_filter_bytes(d->state, -1) >= d->fed_data ||
	       damaged(d, "other bytes follow it");
}

static bool open_libarchive(struct decoder *d)
{
	struct archive_entry *only;

	if (!(d->state = archive_read_new()))
		return fail_memory(d->err);
	/* ARCHIVE_WARN would mean running an outside program. */
	int result = d->packing == PACKING_XZ ? archive_read_support_filter_xz(d->state)
					      : archive_read_support_filter_bzip2(d->state);
	if (result != ARCHIVE_OK)
		return fail(d->err, ST_SYSTEM, "this build of libarchive cannot read xz or bzip2");
	return (archive_read_support_format_raw(d->state) == ARCHIVE_OK &&
		archive_read_set_callback_data(d->state, d) == ARCHIVE_OK &&
		archive_read_set_read_callback(d->state, feed_libarchive) == ARCHIVE_OK &&
		archive_read_open1(d->state) == ARCHIVE_OK &&
		archive_read_next_header(d->state, &only) == ARCHIVE_OK) ||
	       library_failed(d);
}

bool decoder_open(struct decoder *decoder, int fd, struct error *err)
{
	*decoder = (struct decoder){ .fd = fd, .err = err };
	err->status = ST_OK;
	if (!buf_reset(&decoder->input, IO_CHUNK, err) || !refill(decoder))
		return false;
	switch (decoder->packing = packing_of_content(decoder->unread)) {
	case PACKING_GZIP:
		decoder->state = alloc_array(1, sizeof(z_stream), err);
		return (decoder->state && inflateInit2(decoder->state, GZIP_WINDOW) == Z_OK) ||
		       fail_memory(err);
	case PACKING_ZSTD:
		if (!(decoder->state = ZSTD_createDCtx()))
			return fail_memory(err);
		ZSTD_DCtx_setParameter(decoder->state, ZSTD_d_windowLogMax, ZSTD_WINDOW_MOST);
		return true;
	case PACKING_XZ:
	case PACKING_BZIP2:
		return open_libarchive(decoder);
	default:
		return true;
	}
}

static bool step_gzip(struct decoder *d, struct span into, size_t *got_ret)
{
	z_stream *z = d->state;

	z->next_in = d->unread.data;
	z->avail_in = (uInt)d->unread.len;
	z->next_out = into.data;
	z->avail_out = (uInt)into.len;

	int result = inflate(z, Z_NO_FLUSH);
	d->unread = span_from(d->unread, d->unread.len - z->avail_in);
	*got_ret = into.len - z->avail_out;
	d->between_streams = result == Z_STREAM_END;
	if (d->between_streams)
		result = inflateReset(z);
	if (result == Z_MEM_ERROR)
		return fail_memory(d->err);
	return result == Z_OK || result == Z_BUF_ERROR || damaged(d, z->msg);
}

static bool step_zstd(struct decoder *d, struct span into, size_t *got_ret)
{
	ZSTD_inBuffer in = { d->unread.data, d->unread.len, 0 };
	ZSTD_outBuffer out = { into.data, into.len, 0 };

	size_t result = ZSTD_decompressStream(d->state, &out, &in);
	d->unread = span_from(d->unread, in.pos);
	*got_ret = out.pos;
	d->between_streams = result == 0;
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return fail_memory(d->err);
	return !ZSTD_isError(result) || damaged(d, ZSTD_getErrorName(result));
}

bool decoder_read(struct decoder *decoder, struct span into, size_t *got_ret)
{
	struct decoder *d = decoder;

	*got_ret = 0;
	if (d->packing == PACKING_XZ || d->packing == PACKING_BZIP2) {
		la_ssize_t got = archive_read_data(d->state, into.data, into.len);

		*got_ret = got < 0 ? 0 : (size_t)got;
		return got > 0 || (got == 0 ? check_rest_is_padding(d) : library_failed(d));
	}
	if (!d->state) {
		if (!refill(d))
			return false;
		*got_ret = min_size(into.len, d->unread.len);
		memcpy(into.data, d->unread.data, *got_ret);
		d->unread = span_from(d->unread, *got_ret);
		return true;
	}
	for (;;) {
		if (!refill(d))
			return false;
		if (d->between_streams) /* tape-style writers pad the last one with zeros */
			d->unread = span_from(d->unread, span_zeros(d->unread));
		if ((d->unread.len || !d->between_streams) &&
		    !(d->packing == PACKING_GZIP ? step_gzip : step_zstd)(d, into, got_ret))
			return false;
		if (*got_ret)
			return true;
		if (d->input_ended && !d->unread.len)
			return d->between_streams || damaged(d, "it ends too early");
	}
}

void decoder_close(struct decoder *decoder)
{
	if (decoder->packing == PACKING_ZSTD) {
		ZSTD_freeDCtx(decoder->state);
	} else if (decoder->packing == PACKING_GZIP) {
		inflateEnd(decoder->state);
		free(decoder->state);
	} else {
		archive_read_free(decoder->state);
	}
	buf_free(&decoder->input);
}
