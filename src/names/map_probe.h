/* Knows a map by its content, under any name and however an editor has saved it. */
#ifndef NAMES_MAP_PROBE_H
#define NAMES_MAP_PROBE_H

#include "store/tree.h"

#define IS_A_MAP "it is a private map, which holds every real name; move it away"

/* Whether a file that starts like this is worth reading whole. */
bool map_may_start(struct span head);
/* `path` is a regular file. One that the user may not read is no map of theirs. */
bool path_is_map(const char *path, bool *is_ret, struct error *err);
bool entry_is_map(const struct tree *tree, const struct entry *entry, bool *is_ret,
		  struct error *err);

#endif
