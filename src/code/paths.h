/* The path rule as the in-place readers call it. */
#ifndef CODE_PATHS_H
#define CODE_PATHS_H

#include "detect/path_syntax.h"

static inline size_t paths_candidate(struct span bytes, size_t from)
{
	struct range run = next_candidate_run(bytes, from);

	return next_separator(bytes, max_size(run.from, from));
}

static inline bool paths_in_run(struct span bytes, struct range run, path_fn *each, void *context)
{
	return paths_in_line(bytes, run, LINE_STARTS_TEXT, each, context);
}

static inline bool is_inside_string(struct span bytes, struct range r)
{
	return text_run(bytes, r.from).to >= r.to;
}

#endif
