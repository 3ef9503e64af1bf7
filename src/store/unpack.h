/* Lists an input that is one file. A plain tar on disk is read where it lies; anything else is
 * spooled, decompressed, so that its members can be read in any order. */
#ifndef STORE_UNPACK_H
#define STORE_UNPACK_H

#include "store/tree.h"

/* A file that is no tar or zip becomes a TREE_FILE with one entry. */
bool unpack(struct tree *tree, const struct listing_rules *rules, struct error *err);

/* Turns a container's raw list of members into a tree's entries: resolves hard links, whose
 * `source` names their target; adds the folders that were left implicit; refuses contradictions. */
bool members_settle(struct tree *tree, const struct limits *limits, struct error *err);
/* Without "./", repeated slashes and a leading slash. NULL for a name with "..". */
const char *member_path(struct tree *tree, const char *name, struct error *err);

#endif
