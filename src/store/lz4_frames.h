/* Decodes a stream of lz4 frames, among them the legacy ones of `lz4 -l`. */
#ifndef STORE_LZ4_FRAMES_H
#define STORE_LZ4_FRAMES_H

#include "base/memory.h"

struct lz4_frames;

struct lz4_step {
	size_t taken, given;
	bool is_between; /* the stream may end here, or go on with a frame of any kind */
};

/* NULL on failure. */
struct lz4_frames *lz4_frames_open(struct error *err);
/* Takes what it can of `input`, and gives what it can. Damage is ST_CORRUPT, with the bare cause.
 */
bool lz4_frames_step(struct lz4_frames *frames, struct span input, struct mut_span into,
		     struct lz4_step *step_ret, struct error *err);
void lz4_frames_close(struct lz4_frames *frames);

#endif
