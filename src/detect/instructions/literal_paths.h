/* Paths that a compiler has cut into the literals of instructions, four bytes each. */
#ifndef DETECT_INSTRUCTIONS_LITERAL_PATHS_H
#define DETECT_INSTRUCTIONS_LITERAL_PATHS_H

#include "detect/paths.h"

struct literal_path {
	struct range where; /* in the code, from the first literal to the last */
	struct span text;   /* the literals, in the order of the code; valid during the call */
	bool source;
};

typedef bool literal_path_fn(void *context, const struct literal_path *path);

/* Starts zeroed. */
struct literals_seen {
	size_t to;  /* the end of the last literals of text */
	bool names; /* some read like a few letters of a path */
	bool path;
};

/* Searches the literals around the word at `word` that are not yet seen. `prints` says that the
 * code uses buffered printf, so that text in its literals is no accident. */
bool paths_in_literals(struct span code, size_t word, bool prints, struct literals_seen *seen,
		       literal_path_fn *each, void *context);

#endif
