/* A zip has checksums for its data, but none for its names and offsets. libarchive takes each name
 * from the member's own header and skips directory entries that repeat an offset, so one flipped
 * bit could rename or drop a file unnoticed. The directory's second copy tells. */
#ifndef STORE_ZIP_DIRECTORY_H
#define STORE_ZIP_DIRECTORY_H

#include "store/reader.h"

/* Fails unless the directory and the members agree on every name, and there are `members`. */
bool zip_directory_check(const struct reader *zip, uint64_t members, struct error *err);

#endif
