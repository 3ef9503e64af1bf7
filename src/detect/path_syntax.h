/* Where paths start and end in a line of text. Whether it is text at all is for the caller to say.
 */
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

#endif
