/* A sorted list of texts, to look one up by its start, or to find it within a longer text. A lookup
 * stays quick however many of the texts start alike. */
#ifndef BASE_TERMS_H
#define BASE_TERMS_H

#include "base/needles.h"

/* It does not own its texts. */
struct term {
	struct span text;
	struct span other; /* the caller's, such as a replacement */
	size_t tag;        /* the caller's too */
	/* The longest of the earlier terms that this one starts with, or NULL. */
	const struct term *shorter;
};

/* Valid when zeroed. Push the terms, and then call terms_finish. From then on threads can share
 * it. */
struct terms {
	struct term *at;
	size_t len, cap;
	struct needles heads;
};

/* Neighbours in that list. */
struct term_run {
	const struct term *at;
	size_t len;
};

/* A term's head is its first `head_len` bytes, and only terms that have one can be searched for.
 * With a `head_len` of 0, none has. */
bool terms_finish(struct terms *terms, size_t head_len, struct error *err);
void terms_free(struct terms *terms);

/* The terms that start with `start`. */
struct term_run terms_starting(const struct terms *terms, struct span start);
/* The longest term that `text` starts with, or NULL. Its `shorter` leads to the others. */
const struct term *terms_longest(const struct terms *terms, struct span text);
/* The most bytes that `text` and any term start with alike. */
size_t terms_shared(const struct terms *terms, struct span text);

/* Steps *at to the first place from there on that holds a term's head. False if there is none. */
bool terms_next_head(const struct terms *terms, struct span text, size_t *at);
/* The same for a whole term. Returns the longest at that place, or NULL. */
const struct term *terms_next(const struct terms *terms, struct span text, size_t *at);

#endif
