/* Stretches of bytes that could be text. */
#ifndef DETECT_TEXT_RUNS_H
#define DETECT_TEXT_RUNS_H

#include "base/ranges.h"

#define SHORTEST_PATH 5

/* The stretch around `at` with no control character but tabs, line breaks and escapes. */
struct range text_run(struct span bytes, size_t at);
/* The next such stretch from `from` on that could hold a path; empty, at the end, if there is none.
 */
struct range next_candidate_run(struct span bytes, size_t from);
/* The same, of one separator: its run, or a zeroed range. */
struct range candidate_run_at(struct span bytes, size_t separator);

#endif
