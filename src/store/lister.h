/* Lists the members of one tar, zip or 7z archive, through libarchive. */
#ifndef STORE_LISTER_H
#define STORE_LISTER_H

#include "store/stream.h"

/* Adds them to the tree's entries as the archive names them, and makes each readable in any order.
 * A zip that holds nothing that the rules want fails with ST_NOT_CAPTURE. */
bool lister_read(struct stream *stream);

#endif
