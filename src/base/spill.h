/* Room for more bytes than a thread should hold: a nameless file, mapped. They look like any other
 * bytes, but take memory only from their use until they are released. A release never changes a
 * byte, so one that is missing or comes too early costs only memory or time. */
#ifndef BASE_SPILL_H
#define BASE_SPILL_H

#include "base/span.h"

/* A pass over many bytes releases them in pieces of this size. */
#define SPILL_STEP (4 * MIB)

/* From now on, more than `held_most` bytes spill into `folder`. Call it before threads start. */
void spill_allow(const char *folder, size_t held_most);
/* NULL if `len` bytes are to stay in memory: they are few, or the folder has no room on a disk. */
uint8_t *spill_map(size_t len);
void spill_unmap(uint8_t *data);
/* Does nothing to bytes that have not spilled. */
void spill_release(struct span bytes);

/* The step of `bytes` that starts at `at`, which is empty at their end. Releases the one before. */
struct span spill_step(struct span bytes, size_t at);

#define spill_each(step, bytes) \
	for (struct span step = spill_step(bytes, 0); (step).len; \
	     (step) = spill_step(bytes, (size_t)((step).data - (bytes).data) + (step).len))

/* span_equal, span_zeros, span_find, mut_put and mut_fill with 0, step by step. Where the two sides
 * of a put overlap, the bytes must move down. */
bool spill_equal(struct span a, struct span b);
size_t spill_zeros(struct span bytes);
size_t spill_find(struct span bytes, struct span needle);
void spill_put(struct mut_span into, struct span bytes);
void spill_clear(struct mut_span bytes);

#endif
