/* Finds paths. Which function to call depends on what is known of the bytes. docs/paths.md states
 * the rules. */
#ifndef DETECT_PATHS_H
#define DETECT_PATHS_H

#include "code/bounds.h"
#include "detect/mask.h"
#include "detect/path_names.h"

struct path {
	struct range whole;
	struct range secret; /* the root and folders of a source file; all of another path */
	bool source;
	bool proven; /* all of `secret` is known to be path, and no table's numbers */
};

/* Each function below calls this on the paths that are not masked yet, left to right, and fails
 * if it does, or if a signal asks to stop. */
typedef bool path_fn(void *context, struct path path);

/* A path_fn that copies the first path to `context`, and ends the search by failing. */
static inline bool keep_first_path(void *context, struct path path)
{
	*(struct path *)context = path;
	return false;
}

/* Bytes that are known to be text. */
bool paths_in_text(struct span text, path_fn *each, void *context);
/* Bytes that may be numbers. No path in them is proven, and fewer than one in a terabyte is there
 * by chance. */
bool paths_in_numbers(struct span bytes, path_fn *each, void *context);
/* Data that mixes text and numbers. `bounds` is asked only about places that could hold a path. */
bool paths_in_data(struct span bytes, bounds_fn *bounds, void *bounds_context, path_fn *each,
		   void *context);
/* One whole object of unknown type. */
bool paths_in_object(struct span bytes, path_fn *each, void *context);

/* Whether the bytes `r`, which start within `bounds`, are proven to be part of one string. */
bool is_within_string(struct span bytes, struct bounds bounds, struct range r);

#endif
