/* Recognises paths among bytes that may as well be numbers. docs/paths.md states the rule. */
#ifndef CODE_PATHS_H
#define CODE_PATHS_H

#include "base/ranges.h"

#define MASK 'x'
#define SHORTEST_PATH 5

struct path {
	struct range whole;
	struct range secret; /* the folders of a source file; all but the root of another path */
	bool source;
};

static inline bool is_separator(unsigned c)
{
	return c == '/' || c == '\\';
}

/* The first separator from `from` on that could be inside a path, or bytes.len. */
size_t paths_candidate(struct span bytes, size_t from);
/* The stretch around `at` that has no control character but tabs and line breaks. */
struct range text_run(struct span bytes, size_t at);
/* Whether `r` lies in a string rather than in numbers that happen to be printable. */
bool is_inside_string(struct span bytes, struct range r);

typedef bool path_fn(void *context, struct path path);
/* Calls `each` on the paths in a text run that are not masked yet, left to right, until it returns
 * false. The ends of `bytes` count as the ends of a string. `each` may mask the path that it is
 * given. */
bool paths_in_run(struct span bytes, struct range run, path_fn *each, void *context);

/* The length of the `/`, `\\`, `C:\`, `~/` or `../` that a path starts with. */
size_t path_root(struct span path);
/* The folders of something known to be a file name. Empty if it has none. */
struct range path_folders(struct span name);
bool has_source_suffix(struct span name);

/* The length of the printf conversion that `text`, which is not empty, starts with, or 0. */
size_t conversion_length(struct span text);
/* `r` without the parts of printf conversions that start before it or end after it. */
struct range outside_conversions(struct span bytes, struct range r);
/* Overwrites all but printf conversions. */
void mask_text(struct span text);
/* Whether only masks, separators, dots and printf conversions are left. */
bool is_masked(struct span text);

#endif
