/* Lists an input that is one file. An archive inside an archive without a capture of its own
 * shows as a folder of that name. */
#ifndef STORE_UNPACK_H
#define STORE_UNPACK_H

#include "store/tree.h"

/* A file that is no archive becomes a TREE_FILE with one entry. */
bool unpack(struct tree *tree, const struct listing_rules *rules, struct error *err);

#endif
