#include "store/lz4_frames.h"

#include <lz4.h>
#include <lz4frame.h>

/* A legacy frame is its magic, and then independent blocks, each behind its packed length. The
 * frame API does not read it. Every magic is too large to be such a length. */
#define WORD 4
#define LEGACY_MAGIC 0x184c2102
#define LEGACY_BLOCK_SIZE (8 * MIB)

struct lz4_frames {
	LZ4F_dctx *state;
	bool in_frame, after_legacy_magic;
	struct buf held; /* a magic, or a legacy block with its length, as far as it has come */
	struct buf block;
	struct span ungiven; /* of `block` */
};

struct lz4_frames *lz4_frames_open(struct error *err)
{
	struct lz4_frames *frames = alloc_array(1, sizeof *frames, err);

	if (!frames || !LZ4F_isError(LZ4F_createDecompressionContext(&frames->state, LZ4F_VERSION)))
		return frames;
	free(frames);
	(void)fail_memory(err);
	return NULL;
}

static bool step_frame(struct lz4_frames *f, struct span input, struct mut_span into,
		       struct lz4_step *step, struct error *err)
{
	size_t result =
		LZ4F_decompress(f->state, into.data, &into.len, input.data, &input.len, NULL);

	*step = (struct lz4_step){ .taken = input.len, .given = into.len };
	f->in_frame = result != 0;
	if (!LZ4F_isError(result))
		return true;
	if (strstr(LZ4F_getErrorName(result), "allocation"))
		return fail_memory(err);
	return fail(err, ST_CORRUPT, "%s", LZ4F_getErrorName(result));
}

static bool unpack_legacy_block(struct lz4_frames *f, struct span packed, struct error *err)
{
	if (!buf_reset(&f->block, LEGACY_BLOCK_SIZE, err))
		return false;

	int len = LZ4_decompress_safe((const char *)packed.data, (char *)f->block.data,
				      (int)packed.len, LEGACY_BLOCK_SIZE);
	if (len < 0)
		return fail(err, ST_CORRUPT, "a block does not decode");
	f->ungiven = span_cut(buf_span(&f->block), 0, (size_t)len);
	return true;
}

/* How long `held` must be before anything can be done with it. */
static size_t wanted_length(const struct lz4_frames *f)
{
	size_t len = f->held.len >= WORD && f->after_legacy_magic ? le32(f->held.data) : 0;

	return WORD + (len <= LZ4_COMPRESSBOUND(LEGACY_BLOCK_SIZE) ? len : 0);
}

static bool use_held(struct lz4_frames *f, struct mut_span into, struct error *err)
{
	struct span held = buf_span(&f->held);

	f->held.len = 0;
	if (held.len > WORD)
		return unpack_legacy_block(f, span_from(held, WORD), err);
	f->after_legacy_magic = le32(held.data) == LEGACY_MAGIC;
	return f->after_legacy_magic || span_is_zero(held) ||
	       step_frame(f, held, into, &(struct lz4_step){ 0 }, err);
}

bool lz4_frames_step(struct lz4_frames *frames, struct span input, struct mut_span into,
		     struct lz4_step *step_ret, struct error *err)
{
	struct lz4_frames *f = frames;
	bool ok = true;

	*step_ret = (struct lz4_step){ 0 };
	if (f->in_frame) {
		ok = step_frame(f, input, into, step_ret, err);
	} else if (!f->ungiven.len) {
		step_ret->taken = min_size(input.len, wanted_length(f) - f->held.len);
		ok = buf_append(&f->held, span_cut(input, 0, step_ret->taken), err) &&
		     (f->held.len < wanted_length(f) || use_held(f, into, err));
	}
	if (f->ungiven.len) {
		step_ret->given = min_size(into.len, f->ungiven.len);
		memcpy(into.data, f->ungiven.data, step_ret->given);
		f->ungiven = span_from(f->ungiven, step_ret->given);
	}
	step_ret->is_between = !f->in_frame && !f->ungiven.len && span_is_zero(buf_span(&f->held));
	return ok;
}

void lz4_frames_close(struct lz4_frames *frames)
{
	if (!frames)
		return;
	LZ4F_freeDecompressionContext(frames->state);
	buf_free(&frames->held);
	buf_free(&frames->block);
	free(frames);
}
