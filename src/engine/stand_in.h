/* What takes the place of a withheld input: zeros, but for its pointers and the bytes that
 * --keep-data names. */
#ifndef ENGINE_STAND_IN_H
#define ENGINE_STAND_IN_H

#include "policy/kept_data.h"

struct stand_in {
	const struct ranges *allocations; /* NULL if it keeps no pointers */
	struct kept_parts kept;
};

/* Of a chunk that starts at `offset`, a multiple of 8. */
bool stand_in_make(struct stand_in stand_in, struct span chunk, uint64_t offset,
		   struct buf *bytes_ret, struct error *err);

#endif
