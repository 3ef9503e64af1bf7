/* Runs: stretches of bytes that could be text. */
#ifndef DETECT_TEXT_RUNS_H
#define DETECT_TEXT_RUNS_H

#include "base/ranges.h"

#define SHORTEST_PATH 5

/* The run around `at`. It has no control character but tabs, line breaks and escapes. */
struct range text_run(struct span bytes, size_t at);
/* The next run from `from` on that could hold a path, or an empty range at the end of `bytes`. */
struct range next_candidate_run(struct span bytes, size_t from);
/* The run around one separator if it could hold a path, or else a zeroed range. */
struct range candidate_run_at(struct span bytes, size_t separator);

#endif
