#include "code/compress.h"

#include "base/activity.h"

#include <zlib.h>
#define ZSTD_STATIC_LINKING_ONLY /* for the names of parameters */
#include <zstd.h>
#include <zstd_errors.h>

/* Room for the usual ratios at the first try; each retry has four times as much. */
#define FIRST_RATIO 64
/* More than this is unpacked in steps, between which a signal is heeded. */
#define UNPACKED_AT_ONCE (128 * MIB)
/* Of the stream. It expands to 128 MiB at most. */
#define STEP (4 * KIB)

static bool is_skippable(struct span frame)
{
	return (le32(frame.data) & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

/* The loaders ignore a header's total size and read frame after frame, so the frames decide. */
static bool measure_zstd(struct stream *stream, struct error *err)
{
	struct span rest = stream->bytes;

	while (rest.len >= 4 && (le32(rest.data) == ZSTD_MAGICNUMBER || is_skippable(rest))) {
		size_t len = ZSTD_findFrameCompressedSize(rest.data, rest.len);

		if (ZSTD_isError(len))
			return fail(err, ST_CORRUPT, "the zstd stream is cut short or damaged");
		if (is_skippable(rest) && !span_is_zero(span_cut(rest, 8, len - 8)))
			stream->hides_bytes = true;
		rest = span_from(rest, len);
	}
	stream->len = stream->bytes.len - rest.len;
	return stream->len || fail(err, ST_CORRUPT, "the zstd stream is missing");
}

/* *result_ret is what ZSTD_decompressDCtx would return. */
static bool unpack_in_steps(ZSTD_DCtx *unpacker, struct span frames, struct mut_span plain,
			    size_t *result_ret, struct error *err)
{
	ZSTD_inBuffer in = { .src = frames.data };
	ZSTD_outBuffer out = { .dst = plain.data, .size = plain.len };
	bool ok = true;

	/* The output serves as the window, so none is allocated. */
	ZSTD_DCtx_reset(unpacker, ZSTD_reset_session_only);
	ZSTD_DCtx_setParameter(unpacker, ZSTD_d_stableOutBuffer, 1);
	ZSTD_DCtx_setParameter(unpacker, ZSTD_d_windowLogMax, ZSTD_WINDOWLOG_MAX);
	for (*result_ret = 0; ok && !ZSTD_isError(*result_ret) && in.pos < frames.len;
	     ok = activity_continue(err)) {
		in.size = min_size(in.pos + STEP, frames.len);
		*result_ret = ZSTD_decompressStream(unpacker, &out, &in);
	}
	ZSTD_DCtx_reset(unpacker, ZSTD_reset_session_and_parameters);
	if (ZSTD_getErrorCode(*result_ret) == ZSTD_error_memory_allocation)
		return fail_memory(err);
	*result_ret = ZSTD_isError(*result_ret) ? *result_ret : out.pos;
	return ok;
}

static bool try_zstd(struct codec *codec, const struct stream *stream, struct buf *plain,
		     bool *fits_ret, struct error *err)
{
	if (!codec->unpacker && !(codec->unpacker = ZSTD_createDCtx()))
		return fail_memory(err);

	struct span frames = span_cut(stream->bytes, 0, stream->len);
	size_t len;

	if (plain->len <= UNPACKED_AT_ONCE)
		len = ZSTD_decompressDCtx(codec->unpacker, plain->data, plain->len, frames.data,
					  frames.len);
	else if (!unpack_in_steps(codec->unpacker, frames, buf_mut(plain), &len, err))
		return false;
	*fits_ret = !ZSTD_isError(len);
	if (*fits_ret)
		plain->len = len;
	return *fits_ret || ZSTD_getErrorCode(len) == ZSTD_error_dstSize_tooSmall ||
	       fail(err, ST_CORRUPT, "the zstd stream is damaged");
}

static bool try_zlib(struct stream *stream, struct buf *plain, bool *fits_ret, struct error *err)
{
	uLongf made = plain->len;
	uLong used = stream->bytes.len;
	int result = uncompress2(plain->data, &made, stream->bytes.data, &used);

	if (result == Z_MEM_ERROR)
		return fail_memory(err);
	/* Given no room at all, zlib inflates into a byte of its own and may report success. */
	*fits_ret = result == Z_OK;
	if (*fits_ret) {
		plain->len = made;
		stream->len = used;
	}
	return *fits_ret || result == Z_BUF_ERROR ||
	       fail(err, ST_CORRUPT, "the zlib stream is cut short or damaged");
}

bool stream_unpack(struct codec *codec, struct stream *stream, const struct limits *limits,
		   struct buf *plain_ret, struct error *err)
{
	stream->len = stream->bytes.len;
	stream->hides_bytes = false;
	if (stream->method == METHOD_ZSTD && !measure_zstd(stream, err))
		return false;
	if (!limit_check(limits, LIMIT_BUNDLE_SIZE, stream->claimed, err))
		return false;

	size_t room = max_size(plain_ret->cap, FIRST_RATIO * stream->len + 64 * KIB);
	for (bool fits = false;; room *= 4) {
		if (!buf_reset(plain_ret, max_size(1, min_size(room, stream->claimed)), err))
			return false;
		if (stream->method == METHOD_ZSTD ? !try_zstd(codec, stream, plain_ret, &fits, err)
						  : !try_zlib(stream, plain_ret, &fits, err))
			return false;
		if (fits && plain_ret->len <= stream->claimed)
			return true;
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
