/* The identifiers of renamed names, where they stand as words in an image's data. */
#ifndef NAMES_STRING_WORDS_H
#define NAMES_STRING_WORDS_H

#include "names/image_renaming.h"

/* Replaces those in messages, and in text that the program cannot read. One in another proven
 * string is a finding that --remove name edits. */
bool words_rename(struct image_renaming *image, const struct region *region);
/* Buffered printf cuts a constant "%s" argument into the literals of instructions. */
bool words_find_in_literals(const struct image_renaming *image, const struct region *region);
/* A detection of the bytes `r`, whose edit puts `alias` there. */
bool words_put(const struct image_renaming *image, const struct region *region, struct range r,
	       struct span alias);

#endif
