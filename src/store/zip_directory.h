/* Reads a zip's directory before libarchive does. A zip has checksums for its data, but none for
 * its names and offsets. libarchive takes each name from the member's own header and skips
 * directory entries that repeat an offset, so one flipped bit could rename or drop a file
 * unnoticed. Comparing the directory with the headers catches that. */
#ifndef STORE_ZIP_DIRECTORY_H
#define STORE_ZIP_DIRECTORY_H

#include "store/stream.h"

#define ZIP_END_SIZE 22
#define ZIP_ENTRY_SIZE 46

struct zip_member {
	uint64_t offset;
	const char *name; /* in the tree's text */
};

struct zip_directory {
	/* By offset, which is libarchive's order. The names are as stored: libarchive converts
	 * names by the locale, and drops those that do not convert. */
	VEC(struct zip_member) members;
	uint64_t end; /* where the comment starts: libarchive gives up on a long one */
	/* OneDrive writes a disk count of 0, where libarchive wants 1. This is the offset of such a
	 * count, or 0. */
	uint64_t disk_count_at;
	bool has_wanted_name;
};

/* Fails unless the directory and the members agree on every name, and all can be decompressed.
 * Adds comments, and bytes that belong to no member, to the tree's texts. The members
 * need freeing either way. */
bool zip_directory_read(const struct input_stream *zip, struct zip_directory *directory_ret);
/* Fails if a stream that does not start like a zip is the last part of a split one. */
bool zip_check_not_last_part(const struct input_stream *stream);

#endif
