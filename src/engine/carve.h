/* Finds GPU code inside files that are no code, such as a database, without loading them whole. */
#ifndef ENGINE_CARVE_H
#define ENGINE_CARVE_H

#include "store/tree.h"

/* Adds an entry, NAME@OFFSET, for each piece of code in such a file of a container or single file.
 */
bool carve_code(struct tree *tree, const struct limits *limits, struct error *err);
/* Whether the file, which starts like neither, has code or an archive further in. */
bool file_hides_code(const char *path, bool *hides_ret, struct error *err);

#endif
