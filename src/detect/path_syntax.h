/* Where paths start and end in a line of text. Whether it is text at all is for the caller to say.
 */
#ifndef DETECT_PATH_SYNTAX_H
#define DETECT_PATH_SYNTAX_H

#include "detect/paths.h"

#define SHORTEST_PATH 5

/* The stretch around `at` with no control character but tabs, line breaks and escapes. */
struct range text_run(struct span bytes, size_t at);
/* The next such stretch from `from` on that could hold a path; empty, at the end, if there is none.
 */
struct range next_candidate_run(struct span bytes, size_t from);
bool is_utf8(struct span text);

/* Whether a rooted path can start at `at`, going by what comes before it. */
bool root_starts(struct span text, size_t at);

enum line_start {
	LINE_STARTS_TEXT,
	LINE_MAY_FOLLOW_NUMBERS, /* whose last bytes may be printable */
};

/* The paths in `line`, which is part of one run. Their ranges count from the start of `bytes`. */
bool paths_in_line(struct span bytes, struct range line, enum line_start start, path_fn *each,
		   void *context);

#endif
