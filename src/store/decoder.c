/* gzip, zstd and lz4 go through their own libraries. libarchive does not check a gzip stream's CRC,
 * refuses the large windows of `zstd --long`, and decodes short linked lz4 blocks to zeros. */
#include "store/decoder.h"

#include "base/activity.h"
#include "store/lz4_frames.h"

#include <archive.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define GZIP_WINDOW (16 + MAX_WBITS)
#define GZIP_FIXED_SIZE 10
#define GZIP_AT_BLOCK 128
#define ZSTD_WINDOW_MOST 31
#define SKIPPABLE_FIXED_SIZE 8

enum { GZIP_EXTRA = 4, GZIP_NAME = 8, GZIP_COMMENT = 16 };

static bool refill(struct decoder *d)
{
	if (d->unread.len || d->input_ended)
		return true;
	d->unread.data = d->input.data;
	while (!d->input_ended && d->unread.len < PACKING_HEAD_SIZE) {
		size_t got;

		if (!d->source.read(d->source.context, mut_from(buf_mut(&d->input), d->unread.len),
				    &got))
			return false;
		d->unread.len += got;
		d->input_ended = !got;
	}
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

	while (!d->input_ended || d->unread.len)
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
	int result = d->packing == PACKING_XZ    ? archive_read_support_filter_xz(d->state)
		     : d->packing == PACKING_RPM ? archive_read_support_filter_rpm(d->state)
						 : archive_read_support_filter_bzip2(d->state);
	if (result != ARCHIVE_OK)
		return fail(
			d->err, ST_UNOPENED,
			"this build of libarchive lacks its compression; unpack it with `tar xf "
			"FILE`, and name what comes out");
	return (archive_read_support_format_raw(d->state) == ARCHIVE_OK &&
		archive_read_set_callback_data(d->state, d) == ARCHIVE_OK &&
		archive_read_set_read_callback(d->state, feed_libarchive) == ARCHIVE_OK &&
		archive_read_open1(d->state) == ARCHIVE_OK &&
		archive_read_next_header(d->state, &only) == ARCHIVE_OK) ||
	       library_failed(d);
}

bool decoder_open(struct decoder *decoder, struct byte_source source, struct texts *texts,
		  struct error *err)
{
	*decoder =
		(struct decoder){ .source = source, .texts = texts, .in_header = true, .err = err };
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
	case PACKING_LZ4:
		return (decoder->state = lz4_frames_open(err)) != NULL;
	case PACKING_XZ:
	case PACKING_BZIP2:
	case PACKING_RPM:
		return open_libarchive(decoder);
	default:
		return true;
	}
}

/* Steps over `len` bytes of input, and keeps them if they may be a header with text. */
static bool consume(struct decoder *d, size_t len)
{
	struct span taken = span_cut(d->unread, 0, len);

	d->unread = span_from(d->unread, len);
	return !d->in_header || (texts_have_room(d->texts, d->header.len, d->err) &&
				 buf_append(&d->header, taken, d->err));
}

static bool note_gzip_header(struct decoder *d)
{
	struct cursor header = { .rest = buf_span(&d->header) };
	unsigned flags = cursor_take(&header, GZIP_FIXED_SIZE).data[3];
	struct span extra = cursor_take(&header, flags & GZIP_EXTRA ? cursor_le(&header, 2) : 0);
	bool ok = texts_add(d->texts, TEXT_GZIP_HEADER, extra, d->err);

	for (unsigned field = GZIP_NAME; ok && field <= GZIP_COMMENT; field <<= 1) {
		struct span text = span_string(header.rest);

		if (!(flags & field))
			continue;
		cursor_take(&header, text.len + 1);
		ok = texts_add(d->texts, TEXT_GZIP_HEADER, text, d->err);
	}
	d->in_header = false;
	d->header.len = 0;
	return ok;
}

static bool step_gzip(struct decoder *d, struct mut_span into, size_t *got_ret)
{
	z_stream *z = d->state;

	z->next_in = d->unread.data;
	z->avail_in = (uInt)d->unread.len;
	z->next_out = into.data;
	z->avail_out = (uInt)into.len;

	/* Z_BLOCK stops right behind the header. */
	int result = inflate(z, d->in_header ? Z_BLOCK : Z_NO_FLUSH);
	if (!consume(d, d->unread.len - z->avail_in))
		return false;
	if (d->in_header && result == Z_OK && z->data_type & GZIP_AT_BLOCK && !note_gzip_header(d))
		return false;
	*got_ret = into.len - z->avail_out;
	d->between_streams = result == Z_STREAM_END;
	if (d->between_streams) {
		result = inflateReset(z);
		d->in_header = true;
	}
	if (result == Z_MEM_ERROR)
		return fail_memory(d->err);
	return result == Z_OK || result == Z_BUF_ERROR || damaged(d, z->msg);
}

/* zstd and lz4 have the same skippable frames. */
static bool note_frame(struct decoder *d)
{
	struct span frame = buf_span(&d->header);
	bool skippable = packing_is_skippable_frame(frame);

	if (!d->between_streams) {
		d->in_header = skippable || frame.len < 4;
		return true;
	}
	d->in_header = true;
	d->header.len = 0;
	return !skippable || texts_add(d->texts, TEXT_SKIPPED_FRAME,
				       span_from(frame, SKIPPABLE_FIXED_SIZE), d->err);
}

static bool step_zstd(struct decoder *d, struct mut_span into, size_t *got_ret)
{
	ZSTD_inBuffer in = { .src = d->unread.data, .size = d->unread.len };
	ZSTD_outBuffer out = { .dst = into.data, .size = into.len };

	size_t result = ZSTD_decompressStream(d->state, &out, &in);
	*got_ret = out.pos;
	d->between_streams = result == 0;
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return fail_memory(d->err);
	if (ZSTD_isError(result))
		return damaged(d, ZSTD_getErrorName(result));
	return consume(d, in.pos) && note_frame(d);
}

static bool step_lz4(struct decoder *d, struct mut_span into, size_t *got_ret)
{
	struct lz4_step done;
	struct error cause;

	if (!lz4_frames_step(d->state, d->unread, into, &done, &cause)) {
		if (cause.status == ST_CORRUPT)
			return damaged(d, cause.text);
		*d->err = cause;
		return false;
	}
	*got_ret = done.given;
	d->between_streams = done.is_between;
	return consume(d, done.taken) && note_frame(d);
}

static bool step(struct decoder *d, struct mut_span into, size_t *got_ret)
{
	/* Tape-style writers pad the last stream with zeros. In lz4 a length may start with some.
	 */
	if (d->between_streams && d->packing != PACKING_LZ4)
		d->unread = span_from(d->unread, span_zeros(d->unread));
	if (d->between_streams && !d->unread.len)
		return true;
	if (d->packing == PACKING_LZ4)
		return step_lz4(d, into, got_ret);
	return (d->packing == PACKING_GZIP ? step_gzip : step_zstd)(d, into, got_ret);
}

bool decoder_read(struct decoder *decoder, struct mut_span into, size_t *got_ret)
{
	struct decoder *d = decoder;

	*got_ret = 0;
	if (d->packing == PACKING_XZ || d->packing == PACKING_BZIP2 || d->packing == PACKING_RPM) {
		la_ssize_t got = archive_read_data(d->state, into.data, into.len);

		*got_ret = got < 0 ? 0 : (size_t)got;
		return got > 0 || (got == 0 ? check_rest_is_padding(d) : library_failed(d));
	}
	if (!d->state) {
		if (!d->unread.len)
			return d->input_ended || d->source.read(d->source.context, into, got_ret);
		*got_ret = min_size(into.len, d->unread.len);
		memcpy(into.data, d->unread.data, *got_ret);
		d->unread = span_from(d->unread, *got_ret);
		return true;
	}
	for (;;) {
		if (!refill(d) || !step(d, into, got_ret))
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
	} else if (decoder->packing == PACKING_LZ4) {
		lz4_frames_close(decoder->state);
	} else if (decoder->packing == PACKING_GZIP) {
		inflateEnd(decoder->state);
		free(decoder->state);
	} else {
		archive_read_free(decoder->state);
	}
	buf_free(&decoder->input);
	buf_free(&decoder->header);
}
