/* What a stored buffer holds: pointers into the process's memory, and other data. */
#ifndef CAPTURE_BLOB_CONTENT_H
#define CAPTURE_BLOB_CONTENT_H

#include "store/reader.h"

struct blob_content {
	uint64_t pointers;
	uint64_t data_bytes, pointer_bytes; /* that are not zeros: outside pointers, and in them */
	bool has_sure_pointer;              /* that cannot be a pair of small numbers by chance */
};

bool blob_content_read(const struct tree *tree, const struct entry *blob,
		       const struct ranges *memory, struct blob_content *content_ret,
		       struct error *err);

#endif
