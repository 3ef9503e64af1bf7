/* Paths that a program writes a character at a time, each a constant of its own. */
#ifndef DETECT_INSTRUCTIONS_STORED_PATHS_H
#define DETECT_INSTRUCTIONS_STORED_PATHS_H

#include "detect/instructions/literal_paths.h"

/* The first path in characters that are stored as bytes, one string right after the other. */
bool find_stored_path(struct span text, struct path *path_ret);
/* The paths among the constants that `code` stores. With `only_bytes`, wider stores and calls are
 * passed over. */
bool paths_in_stores(struct span code, struct span gpu, bool only_bytes, literal_path_fn *each,
		     void *context);

#endif
