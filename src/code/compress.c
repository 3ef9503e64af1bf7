#include "code/compress.h"
#include "base/activity.h"
#include "base/spill.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

/* What ending a block early can cost, with room to spare. */
#define FLUSH_COST 64
/* So much is packed between two checks for a signal. */
#define STEP (256 * KIB)
/* More would only wait for the MD5. */
#define MOST_WORKERS 4
#define JOB_SIZE (8 * MIB)
/* Jobs cost up to a tenth in size, and harder packing to win that back costs more time than the
 * threads save. So only a payload that would keep one thread busy for long is cut into them. */
#define MOST_UNCUT (256 * MIB)
#define SPLIT_WAYS 16
#define MOST_ROUNDS 32

/* The plain bytes are packed piece by piece, and each piece ends a block of the stream. */
struct stream_piece {
	size_t plain_end, packed_end;
};

struct stream_pieces {
	struct stream_piece *at;
	size_t len, cap;
};

static bool zstd_succeeded(size_t result, struct error *err)
{
	return !ZSTD_isError(result) ||
	       fail(err, ST_SYSTEM, "cannot compress: %s", ZSTD_getErrorName(result));
}

static bool is_thorough(enum effort effort)
{
	return effort == EFFORT_HIGH || effort == EFFORT_MOST;
}

/* Call it after each STEP, with the stream so far. */
static void release_behind(struct span plain, size_t done, struct span packed)
{
	if (done % SPILL_STEP >= STEP)
		return;
	spill_release(span_cut(plain, 0, done));
	spill_release(packed);
}

static bool pack_zstd_in_steps(ZSTD_CCtx *packer, struct span plain, struct mut_span out,
			       struct stream_pieces *pieces, struct error *err)
{
	ZSTD_inBuffer from = { .src = plain.data };
	ZSTD_outBuffer to = { .dst = out.data, .size = out.len };

	ZSTD_CCtx_setPledgedSrcSize(packer, plain.len);
	vec_each(piece, pieces) {
		ZSTD_EndDirective end =
			piece + 1 < pieces->at + pieces->len ? ZSTD_e_flush : ZSTD_e_end;
		size_t unwritten;

		do {
			if (from.pos == from.size)
				from.size = min_size(from.pos + STEP, piece->plain_end);
			unwritten = ZSTD_compressStream2(
				packer, &to, &from,
				from.size < piece->plain_end ? ZSTD_e_continue : end);
			if (!activity_continue(err) || !zstd_succeeded(unwritten, err))
				return false;
			release_behind(plain, from.pos, span_cut(mut_view(out), 0, to.pos));
		} while (from.pos < piece->plain_end || unwritten);
		piece->packed_end = to.pos;
	}
	return true;
}

static bool pack_zstd(struct codec *codec, enum effort effort, struct span plain,
		      struct mut_span out, struct stream_pieces *pieces, struct error *err)
{
	/* EFFORT_USUAL is what clang-offload-bundler does. */
	static const int levels[] = {
		[EFFORT_QUICK] = 3, [EFFORT_USUAL] = 3, [EFFORT_HIGH] = 9, [EFFORT_MOST] = 19
	};
	/* In steps, zstd keeps a copy of its window, which long matching makes 128 MiB. Only the
	 * thorough levels are slow enough to need steps all the same, to heed a signal. */
	static const size_t most_at_once[] = { [EFFORT_QUICK] = CODEC_AT_ONCE,
					       [EFFORT_USUAL] = MOST_UNCUT,
					       [EFFORT_HIGH] = STEP,
					       [EFFORT_MOST] = STEP };

	if (!codec->packer && !(codec->packer = ZSTD_createCCtx()))
		return fail_memory(err);
	ZSTD_CCtx_reset(codec->packer, ZSTD_reset_session_and_parameters);
	ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_compressionLevel, levels[effort]);
	if (effort != EFFORT_QUICK)
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_enableLongDistanceMatching, 1);
	/* Any number of workers from 1 up gives the same bytes. */
	if (plain.len > MOST_UNCUT && !is_thorough(effort)) {
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_nbWorkers,
				       (int)min_size(max_size(codec->threads, 1), MOST_WORKERS));
		ZSTD_CCtx_setParameter(codec->packer, ZSTD_c_jobSize, JOB_SIZE);
	}
	if (pieces->len > 1 || plain.len > most_at_once[effort])
		return pack_zstd_in_steps(codec->packer, plain, out, pieces, err);
	pieces->at[0].packed_end =
		ZSTD_compress2(codec->packer, out.data, out.len, plain.data, plain.len);
	return zstd_succeeded(pieces->at[0].packed_end, err);
}

static bool deflate_piece(z_stream *z, struct span plain, struct span out, int flush,
			  struct error *err)
{
	int result;

	do {
		size_t left = plain.len - z->total_in;

		if (!activity_continue(err))
			return false;
		z->avail_in = (uInt)min_size(left, STEP);
		z->avail_out = (uInt)min_size(out.len - z->total_out, GIB);
		result = deflate(z, left > STEP ? Z_NO_FLUSH : flush);
		release_behind(plain, z->total_in, span_cut(out, 0, z->total_out));
	} while (result == Z_OK && z->total_in < plain.len);
	return result == (flush == Z_FINISH ? Z_STREAM_END : Z_OK) ||
	       fail(err, ST_SYSTEM, "cannot compress with zlib");
}

static bool pack_zlib(enum effort effort, struct span plain, struct mut_span out,
		      struct stream_pieces *pieces, struct error *err)
{
	z_stream z = { .next_in = plain.data, .next_out = out.data };
	bool ok = true;

	if (deflateInit(&z, is_thorough(effort) ? Z_BEST_COMPRESSION : Z_DEFAULT_COMPRESSION) !=
	    Z_OK)
		return fail_memory(err);
	for (size_t i = 0; ok && i < pieces->len; i++) {
		ok = deflate_piece(&z, span_cut(plain, 0, pieces->at[i].plain_end), mut_view(out),
				   i + 1 < pieces->len ? Z_SYNC_FLUSH : Z_FINISH, err);
		pieces->at[i].packed_end = z.total_out;
	}
	deflateEnd(&z);
	return ok;
}

static bool spells_magic(struct span bytes)
{
	return spill_find(bytes, span_of(CCOB_MAGIC)) < bytes.len;
}

/* Cuts through each magic in the piece, since bytes that do not compress are stored as they are.
 * Without one, the stream spells it by chance, and any cuts will change that. */
static bool split(struct span plain, size_t from, size_t to, struct stream_pieces *pieces,
		  struct error *err)
{
	struct span magic = span_of(CCOB_MAGIC), piece = span_cut(plain, 0, to);
	size_t before = pieces->len, step = max_size(1, (to - from) / SPLIT_WAYS);

	for (size_t at = from; (at += spill_find(span_from(piece, at), magic)) < to;) {
		at += magic.len / 2;
		if (!vec_push(pieces, err, (struct stream_piece){ .plain_end = at }))
			return false;
	}
	if (pieces->len > before)
		return true;
	for (size_t at = from + step; at < to; at += step)
		if (!vec_push(pieces, err, (struct stream_piece){ .plain_end = at }))
			return false;
	return true;
}

/* Splits each piece in whose part of the stream a magic starts or ends. */
static bool refine(struct span plain, struct span packed, struct stream_pieces *pieces,
		   struct error *err)
{
	size_t reach = strlen(CCOB_MAGIC) - 1;
	struct stream_pieces finer = { 0 };
	struct stream_piece last = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < pieces->len; last = pieces->at[i++]) {
		size_t from = last.packed_end - min_size(last.packed_end, reach);
		size_t to = min_size(pieces->at[i].packed_end + reach, packed.len);

		if (spells_magic(span_cut(packed, from, to - from)))
			ok = split(plain, last.plain_end, pieces->at[i].plain_end, &finer, err);
		ok = ok && vec_push(&finer, err, pieces->at[i]);
	}
	free(pieces->at);
	*pieces = finer;
	return ok;
}

static bool pack_pieces(struct codec *codec, enum method method, enum effort effort,
			struct span plain, size_t header, struct stream_pieces *pieces,
			struct buf *packed_ret, struct error *err)
{
	size_t bound = max_size(ZSTD_compressBound(plain.len), compressBound(plain.len));

	assert(pieces->len && pieces->at);
	if (!activity_continue(err) ||
	    !buf_reset_large(packed_ret, header + bound + FLUSH_COST * pieces->len, err))
		return false;

	struct mut_span out = mut_from(buf_mut(packed_ret), header);
	if (method == METHOD_ZSTD ? !pack_zstd(codec, effort, plain, out, pieces, err)
				  : !pack_zlib(effort, plain, out, pieces, err))
		return false;
	packed_ret->len = header + pieces->at[pieces->len - 1].packed_end;
	return true;
}

static bool pack_without_magic(struct codec *codec, enum method method, enum effort effort,
			       struct span plain, size_t header, struct stream_pieces *pieces,
			       struct buf *packed_ret, struct error *err)
{
	for (int round = 0; round < MOST_ROUNDS; round++) {
		if (!pack_pieces(codec, method, effort, plain, header, pieces, packed_ret, err))
			return false;

		struct span packed = span_from(buf_span(packed_ret), header);
		if (!spells_magic(packed))
			return true;
		if (!refine(plain, packed, pieces, err))
			return false;
	}
	return fail(err, ST_CORRUPT, "every way to compress it spells a bundle's magic");
}

bool stream_pack(struct codec *codec, enum method method, enum effort effort, struct span plain,
		 size_t header, struct buf *packed_ret, struct error *err)
{
	struct stream_pieces pieces = { 0 };
	bool ok =
		vec_push(&pieces, err, (struct stream_piece){ .plain_end = plain.len }) &&
		pack_without_magic(codec, method, effort, plain, header, &pieces, packed_ret, err);

	free(pieces.at);
	return ok;
}

void stream_pad(enum method method, struct mut_span room)
{
	spill_clear(room);
	if (method == METHOD_ZSTD && room.len) {
		assert(room.len >= ZSTD_PADDING_MIN);
		put_le(room.data, 4, ZSTD_MAGIC_SKIPPABLE_START);
		put_le(room.data + 4, 4, room.len - ZSTD_PADDING_MIN);
	}
}
