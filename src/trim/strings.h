/* Finds the string literals in data that has no symbols. */
#ifndef TRIM_STRINGS_H
#define TRIM_STRINGS_H

#include "trim/pieces.h"

/* Counts what points into each piece, and cuts the strings out of the unmarked ones. */
bool pieces_find_strings(struct pieces *pieces, struct error *err);

/* The compiler may peel the first rounds off a loop over a string: the code then holds the first
 * characters itself, and takes the address of the next. This is how many characters before
 * `address` the code near `user`, an offset in the file, holds. */
size_t peeled_before(const struct pieces *pieces, const struct piece *piece, uint64_t address,
		     size_t user);

#endif
