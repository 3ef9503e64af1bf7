/* Where paths start and end in a line. The caller decides whether the line is text at all. */
#ifndef DETECT_PATH_SYNTAX_H
#define DETECT_PATH_SYNTAX_H

#include "detect/paths.h"
#include "detect/text_runs.h"

enum line_start {
	LINE_STARTS_TEXT,
	LINE_MAY_FOLLOW_NUMBERS, /* whose last bytes may be printable */
};

/* The paths in `line`, which is part of one run. Their ranges count from the start of `bytes`. */
bool paths_in_line(struct span bytes, struct range line, enum line_start start, path_fn *each,
		   void *context);

/* Whether a rooted path can start at `at`, going by what comes before it. */
bool root_starts(struct span text, size_t at);
/* Walks back from the last separator of a path to its start. */
size_t path_start(struct span text, size_t separator);

#endif
