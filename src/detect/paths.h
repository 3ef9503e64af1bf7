/* Finds paths, with one function for each thing that may be known of the bytes. docs/paths.md
 * states the rule. */
#ifndef DETECT_PATHS_H
#define DETECT_PATHS_H

#include "code/bounds.h"
#include "detect/mask.h"
#include "detect/path_names.h"

struct path {
	struct range whole;
	struct range secret; /* the root and folders of a source file; all of another path */
	bool source;
	bool proven; /* every byte of `secret` is of the path, and none is a number */
};

/* Each function below calls this on the paths that are not masked yet, left to right, and fails
 * if it does, or if a signal asks to stop. */
typedef bool path_fn(void *context, struct path path);

/* Bytes that are known to be text. */
bool paths_in_text(struct span text, path_fn *each, void *context);
/* Bytes that may be numbers. No path in them is proven, and fewer than one in a terabyte is there
 * by chance. */
bool paths_in_numbers(struct span bytes, path_fn *each, void *context);
/* Data that mixes both. `bounds` is asked only about places that could hold a path. */
bool paths_in_data(struct span bytes, bounds_fn *bounds, void *bounds_context, path_fn *each,
		   void *context);
/* One whole object of unknown type. */
bool paths_in_object(struct span bytes, path_fn *each, void *context);

/* Whether the bytes `r`, which start within `bounds`, are proven to be part of one string. */
bool is_within_string(struct span bytes, struct bounds bounds, struct range r);

#endif
