/* Finds the text in a tar's own bytes, most of which libarchive reads past. */
#ifndef STORE_TAR_TEXT_H
#define STORE_TAR_TEXT_H

#include "store/stream.h"

#define TAR_BLOCK 512

/* `between` runs from the end of one member's data to the start of the next one's. */
bool tar_note_text(const struct stream *tar, struct range between);
/* libarchive gives the extra header of a long name an owner, root. Leaves any other block alone. */
void tar_drop_owner(struct mut_span block);

#endif
