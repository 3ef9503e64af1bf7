/* Where a log may end. Replay's final wait is not allowed while a stream is being captured into a
 * graph. */
#ifndef ENGINE_STREAM_CAPTURES_H
#define ENGINE_STREAM_CAPTURES_H

#include "capture/events.h"

/* The first sequence number from `wanted` on after which no stream is being captured, or the last
 * of the log if that ends inside a capture. */
bool first_place_to_end(const struct events *events, uint64_t wanted, uint64_t *sequence_ret,
			struct error *err);

#endif
