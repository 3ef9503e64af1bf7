/* Searches for many known values in one pass. */
#ifndef BASE_NEEDLES_H
#define BASE_NEEDLES_H

#include "base/table.h"

#define NEEDLE_MIN 4

enum needle_form {
	NEEDLE_BINARY,
	NEEDLE_TEXT,   /* in either case of ASCII's letters */
	NEEDLE_NUMBER, /* text that no digit may adjoin */
};

struct needle {
	const uint8_t *bytes;
	size_t len;
	enum needle_form form;
	unsigned tag; /* the caller's */
};

/* Valid when zeroed. Searching does not change it, so threads can share one. */
struct needles {
	VEC(struct needle) list; /* in the order of adding */
	struct table values;     /* numbers them in the same order */
	struct needle_index *index;
};

/* Ignores repeats, and values shorter than NEEDLE_MIN. After a failure, only free the set. */
bool needles_add(struct needles *set, struct span value, enum needle_form form, unsigned tag,
		 struct error *err);
/* The longest needle at the first place, from *at on, that holds one. NULL if there is none. */
const struct needle *needles_find(const struct needles *set, struct span subject, size_t *at);
/* Sets seen[n] to whether needle number n stands anywhere in `subject`. */
void needles_find_all(const struct needles *set, struct span subject, bool *seen);
void needles_free(struct needles *set);

#endif
