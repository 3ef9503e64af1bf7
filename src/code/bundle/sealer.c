#include "code/bundle/sealer.h"

#include "base/activity.h"
#include "code/bundle/ccob.h"

/* Whole MD5 blocks; small enough that the pieces of all lanes stay in the cache. */
#define PIECE (32 * KIB)
#define MOST_LAG 3

static bool refill(struct sealer_lane *lane, struct error *err)
{
	struct span piece = span_cut(buf_span(&lane->piece), 0, PIECE);

	if (!frame_unpack_piece(&lane->codec, &lane->unread, &piece, &lane->ended, err))
		return false;
	lane->unpacked += piece.len;
	if (lane->ended)
		piece.len += md5_pad(lane->unpacked, piece.data + piece.len);
	lane->unhashed = piece;
	return true;
}

/* Hashes as far as the lane with the least at hand goes. At least one lane is busy. */
static bool advance(struct sealer *sealer, struct error *err)
{
	const uint8_t *data[MD5_LANES], *any = NULL;
	size_t len = SIZE_MAX;

	for (struct sealer_lane *lane = sealer->lanes; lane < sealer->lanes + MD5_LANES; lane++) {
		if (!lane->busy)
			continue;
		if (!lane->unhashed.len && !refill(lane, err))
			return false;
		any = lane->unhashed.data;
		len = min_size(len, lane->unhashed.len);
	}
	for (size_t i = 0; i < MD5_LANES; i++)
		data[i] = sealer->lanes[i].busy ? sealer->lanes[i].unhashed.data : any;
	md5_lanes_add(&sealer->md5, data, len);
	for (size_t i = 0; i < MD5_LANES; i++) {
		struct sealer_lane *lane = &sealer->lanes[i];

		if (!lane->busy)
			continue;
		lane->unhashed = span_from(lane->unhashed, len);
		if (lane->unhashed.len || !lane->ended)
			continue;
		lane->busy = false;
		if (!ccob_seal(&lane->codec, &lane->bundle, md5_lanes_prefix(&sealer->md5, i),
			       err) ||
		    !sealer->deliver(sealer->context, lane->tag, buf_span(&lane->bundle), err))
			return false;
	}
	return activity_continue(err);
}

/* Goes on until a lane is free, and every busy one has less than `most` left to unpack. */
static bool advance_until(struct sealer *sealer, uint64_t most, struct error *err)
{
	for (;;) {
		bool all_busy = true, lags = false;

		for (size_t i = 0; i < MD5_LANES; i++) {
			const struct sealer_lane *lane = &sealer->lanes[i];

			all_busy &= lane->busy;
			lags |= lane->busy && lane->size - lane->unpacked >= most;
		}
		if (!all_busy && !lags)
			return true;
		if (!advance(sealer, err))
			return false;
	}
}

bool sealer_add(struct sealer *sealer, struct span bundle, size_t tag, struct error *err)
{
	struct sealer_lane *lane = sealer->lanes;
	struct ccob ccob;

	while (lane->busy)
		lane++;
	assert(lane < sealer->lanes + MD5_LANES);
	if (!buf_reset(&lane->piece, PIECE + MD5_PADDING_MOST, err) ||
	    !buf_reset(&lane->bundle, bundle.len, err))
		return false;
	memcpy(lane->bundle.data, bundle.data, bundle.len);
	if (!ccob_parse(buf_span(&lane->bundle), &ccob, err))
		return false;
	lane->busy = true;
	lane->tag = tag;
	lane->unread = ccob.stream.bytes;
	lane->size = ccob.stream.claimed;
	lane->unpacked = 0;
	md5_lanes_start(&sealer->md5, (size_t)(lane - sealer->lanes));
	/* Bundles come largest first. One that lagged far behind would be left to the end, when the
	 * other threads have nothing more to do. */
	return advance_until(sealer, MOST_LAG * lane->size, err);
}

bool sealer_finish(struct sealer *sealer, struct error *err)
{
	return advance_until(sealer, 0, err);
}

void sealer_free(struct sealer *sealer)
{
	for (struct sealer_lane *lane = sealer->lanes; lane < sealer->lanes + MD5_LANES; lane++) {
		buf_free(&lane->bundle);
		buf_free(&lane->piece);
		codec_free(&lane->codec);
	}
}
