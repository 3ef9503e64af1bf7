/* An edit is data: where, and what to put there. No edit changes a length. */
#ifndef BASE_EDIT_H
#define BASE_EDIT_H

#include "base/memory.h"

#define EDIT_FILLS SIZE_MAX

struct edit {
	uint64_t offset, len;
	size_t bytes_at; /* where the new bytes are in the list's `bytes`, or EDIT_FILLS */
	uint8_t fill;
	/* The bits of its first and last byte that stay, since bitcode ignores byte boundaries. */
	uint8_t spared_first, spared_last;
};

/* Valid when zeroed. */
struct edits {
	VEC(struct edit) list;
	struct buf bytes;
};

/* Both leave out an edit of no bytes. */
bool edits_fill(struct edits *edits, uint64_t offset, uint64_t len, uint8_t fill,
		struct error *err);
bool edits_put(struct edits *edits, uint64_t offset, struct span bytes, struct error *err);
/* Appends copies of all the edits of another list. */
bool edits_append(struct edits *edits, const struct edits *from, struct error *err);
/* A view of `count` edits from `first` on. It is valid until the list grows, and is not freed. */
struct edits edits_slice(const struct edits *edits, size_t first, size_t count);

static inline int edit_order(const void *a, const void *b)
{
	return order_of(((const struct edit *)a)->offset, ((const struct edit *)b)->offset);
}

/* Applies the edits in order to `bytes`, which lie at offset `base`. Whatever part of an edit falls
 * outside them is passed over. */
void edits_apply(const struct edits *edits, struct mut_span bytes, uint64_t base);

/* Empties the list and keeps its memory. */
void edits_clear(struct edits *edits);
void edits_free(struct edits *edits);

#endif
