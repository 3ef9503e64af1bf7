/* Long identifiers that are no whole word of a log: joined to other text, cut short or wrapped. */
#ifndef TRANSLATE_PIECES_H
#define TRANSLATE_PIECES_H

#include "translate/dictionary.h"
#include "translate/log_line.h"

/* A table can wrap the text of several columns at once. */
#define WRAPPED_MOST 8

/* The start of an identifier that stood at the end of a line or a cell. */
struct wrapped_name {
	struct span start; /* in the dictionary */
	size_t line;
};

/* What the next line may continue. Valid when zeroed. */
struct wrapped_names {
	struct wrapped_name ring[WRAPPED_MOST];
	size_t count; /* of all that have been put into the ring */
	size_t line;
	struct buf scratch;
};

bool translate_pieces(const struct dictionary *dictionary, struct wrapped_names *wrapped,
		      struct log_line *line, struct error *err);
void wrapped_names_free(struct wrapped_names *wrapped);

#endif
