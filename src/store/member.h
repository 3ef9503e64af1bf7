/* Makes sense of the names that an archive gives its members. */
#ifndef STORE_MEMBER_H
#define STORE_MEMBER_H

#include "store/tree.h"

/* Turns a container's raw list of members into a tree's entries: resolves hard links, whose
 * `source` names their target; adds the folders that were left implicit; refuses contradictions. */
bool members_settle(struct tree *tree, const struct limits *limits, struct error *err);
/* Without "./", repeated slashes and a leading slash. NULL for a name with "..". */
const char *member_path(struct tree *tree, const char *name, struct error *err);

#endif
