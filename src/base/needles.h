/* Searches for many known values in one pass. */
#ifndef BASE_NEEDLES_H
#define BASE_NEEDLES_H

#include "base/kind.h"
#include "base/memory.h"

#define NEEDLE_MIN 4
#define NEEDLE_MAX 96

enum needle_form {
	NEEDLE_BINARY,
	NEEDLE_TEXT,   /* in either case */
	NEEDLE_NUMBER, /* text that no digit may adjoin */
};

struct needle {
	uint8_t bytes[NEEDLE_MAX];
	uint8_t len;
	enum needle_form form;
	enum kind kind;
};

/* Valid when zeroed. Searching does not change it, so threads can share one. */
struct needles {
	VEC(struct needle) list; /* sorted by the hash of the first four bytes */
	uint8_t filter[1 << 13]; /* a bit per such hash */
};

/* Ignores repeats and values shorter than NEEDLE_MIN, and cuts those past NEEDLE_MAX. */
bool needles_add(struct needles *set, struct span value, enum needle_form form, enum kind kind,
		 struct error *err);
/* The longest needle at the first place, from *at on, that holds one. NULL if there is none. */
const struct needle *needles_find(const struct needles *set, struct span subject, size_t *at);
void needles_free(struct needles *set);

#endif
