/* Finds GPU code inside files that are no code, such as a database, without loading them whole. */
#ifndef ENGINE_CARVE_H
#define ENGINE_CARVE_H

#include "store/tree.h"

/* Adds an entry, NAME@OFFSET, to the tree for each piece of code inside such a file. */
bool carve_code(struct tree *tree, const struct limits *limits, struct error *err);
/* For a file that starts like neither code nor an archive: whether it has either further in. */
bool file_hides_code(const char *path, bool *hides_ret, struct error *err);

#endif
