/* Names that the replayer has shortened to "HEAD..." or "HEAD...TAIL". */
#ifndef TRANSLATE_SHORTENED_H
#define TRANSLATE_SHORTENED_H

#include "translate/dictionary.h"
#include "translate/log_line.h"

/* The names that fit one head and one tail. */
struct fitting_names {
	const struct term *first;
	bool is_unique;
	bool tails_agree; /* their translations end alike too */
};

/* Thousands of kernels can share a head, so they are sorted by their tails once. Valid when
 * zeroed. */
struct shortened_names {
	struct table sorted; /* a head, and the length of a tail */
	struct table keys;   /* the same, and then the tail */
	VEC(struct fitting_names) fitting;
	struct buf key;
};

/* If a shortened name starts with the word at *at, steps past it. It becomes the whole name if only
 * one fits, and else stays as short as it was. */
bool translate_shortened(const struct dictionary *dictionary, struct shortened_names *known,
			 struct log_line *line, size_t *at, struct error *err);
void shortened_names_free(struct shortened_names *known);

#endif
