#include "code/compress.h"

#include "base/activity.h"
#include "base/spill.h"

#define ZLIB_CONST
#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the names of parameters */
#include <zstd.h>
#include <zstd_errors.h>

/* Room for the usual ratios at the first try; each retry has four times as much. */
#define FIRST_RATIO 64
/* Of the stream. It expands to 16 MiB at most. */
#define STEP 512

/* One try, with room for `plain`. */
struct unpacking {
	struct stream *stream;
	struct mut_span plain;
	size_t used, made, released; /* of the stream; of `plain`; and `made` at the last release */
	bool lacks_room;
	struct error *err;
};

/* A decoder reads back into what it has made, so all of that is released anew each time. */
static bool end_step(struct unpacking *u, size_t used, size_t made)
{
	u->used = used;
	u->made = made;
	if (made - u->released >= SPILL_STEP) {
		spill_release(span_cut(u->stream->bytes, 0, used));
		spill_release(span_cut(mut_view(u->plain), 0, made));
		u->released = made;
	}
	return activity_continue(u->err);
}

static bool is_skippable(struct span frame)
{
	return (le32(frame.data) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static bool starts_frame(struct span bytes)
{
	return bytes.len >= 4 && (le32(bytes.data) == ZSTD_MAGICNUMBER || is_skippable(bytes));
}

static bool unpack_frame(struct unpacking *u, ZSTD_DCtx *unpacker)
{
	struct span bytes = u->stream->bytes;
	size_t step = u->plain.len > CODEC_AT_ONCE ? STEP : bytes.len, result;
	ZSTD_inBuffer in = { .src = bytes.data, .pos = u->used };
	ZSTD_outBuffer out = { .dst = u->plain.data, .size = u->plain.len, .pos = u->made };

	do {
		in.size = min_size(in.pos + step, bytes.len);
		result = ZSTD_decompressStream(unpacker, &out, &in);
		if (!end_step(u, in.pos, out.pos))
			return false;
	} while (result && !ZSTD_isError(result) && in.pos < bytes.len);
	if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
		return fail_memory(u->err);
	u->lacks_room = ZSTD_getErrorCode(result) == ZSTD_error_dstSize_tooSmall;
	return !result || u->lacks_room ||
	       fail(u->err, ST_CORRUPT, "the zstd stream is cut short or damaged");
}

/* The loaders ignore a header's total size and read frame after frame, so the frames decide. */
static bool try_zstd(struct unpacking *u, struct codec *codec)
{
	struct span bytes = u->stream->bytes;

	if (!codec->unpacker && !(codec->unpacker = ZSTD_createDCtx()))
		return fail_memory(u->err);
	/* The output serves as the window, so none is allocated. */
	ZSTD_DCtx_reset(codec->unpacker, ZSTD_reset_session_only);
	ZSTD_DCtx_setParameter(codec->unpacker, ZSTD_d_stableOutBuffer, 1);
	ZSTD_DCtx_setParameter(codec->unpacker, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
	while (!u->lacks_room && starts_frame(span_from(bytes, u->used))) {
		size_t start = u->used;

		if (!unpack_frame(u, codec->unpacker))
			return false;

		struct span frame = span_cut(bytes, start, u->used - start);
		if (!u->lacks_room && is_skippable(frame)) {
			struct span skipped = span_from(frame, ZSTD_PADDING_MIN);

			u->stream->hides_bytes |= spill_zeros(skipped) < skipped.len;
		}
	}
	return u->used || u->lacks_room || fail(u->err, ST_CORRUPT, "the zstd stream is missing");
}

static bool try_zlib(struct unpacking *u)
{
	z_stream z = { .next_in = u->stream->bytes.data, .next_out = u->plain.data };
	int result = inflateInit(&z);
	bool ok = true;

	while (ok && result == Z_OK) {
		z.avail_in = (uInt)min_size(u->stream->bytes.len - z.total_in, SPILL_STEP);
		z.avail_out = (uInt)min_size(u->plain.len - z.total_out, SPILL_STEP);
		result = inflate(&z, Z_NO_FLUSH);
		ok = end_step(u, z.total_in, z.total_out);
	}
	inflateEnd(&z);
	if (!ok)
		return false;
	if (result == Z_MEM_ERROR)
		return fail_memory(u->err);
	u->lacks_room = result == Z_BUF_ERROR && u->made == u->plain.len;
	return result == Z_STREAM_END || u->lacks_room ||
	       fail(u->err, ST_CORRUPT, "the zlib stream is cut short or damaged");
}

bool stream_unpack(struct codec *codec, struct stream *stream, const struct limits *limits,
		   struct buf *plain_ret, struct error *err)
{
	size_t room = max_size(plain_ret->cap, FIRST_RATIO * stream->bytes.len + 64 * KIB);

	stream->hides_bytes = false;
	if (!limit_check(limits, LIMIT_BUNDLE_SIZE, stream->claimed, err))
		return false;
	for (;; room *= 4) {
		if (!buf_reset_large(plain_ret, max_size(1, min_size(room, stream->claimed)), err))
			return false;

		struct unpacking u = { .stream = stream, .plain = buf_mut(plain_ret), .err = err };
		if (!(stream->method == METHOD_ZSTD ? try_zstd(&u, codec) : try_zlib(&u)))
			return false;
		if (!u.lacks_room && u.made <= stream->claimed) {
			stream->len = u.used;
			plain_ret->len = u.made;
			return true;
		}
		if (room >= stream->claimed)
			return fail(err, ST_CORRUPT, "the stream expands past its stated size");
	}
}

struct span frame_take(struct span *frames)
{
	struct span frame =
		span_cut(*frames, 0, ZSTD_findFrameCompressedSize(frames->data, frames->len));

	*frames = span_from(*frames, frame.len);
	return span_from(frame, is_skippable(frame) ? ZSTD_PADDING_MIN : frame.len);
}

void codec_free(struct codec *codec)
{
	ZSTD_freeCCtx(codec->packer);
	ZSTD_freeDCtx(codec->unpacker);
	*codec = (struct codec){ 0 };
}
