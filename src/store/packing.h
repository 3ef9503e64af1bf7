/* The container formats. */
#ifndef STORE_PACKING_H
#define STORE_PACKING_H

#include "base/error.h"
#include "base/span.h"

enum packing {
	PACKING_NONE,
	PACKING_TAR,
	PACKING_GZIP,
	PACKING_ZSTD,
	PACKING_XZ,
	PACKING_BZIP2,
	PACKING_ZIP,
};

#define PACKING_HEAD_SIZE 512

enum packing packing_of_content(struct span head);
/* *stem_ret, if given, is the length of the name without its suffix. */
enum packing packing_of_name(const char *name, size_t *stem_ret);
/* "tar.zst" and the like. */
bool packing_parse(const char *name, enum packing *packing_ret, struct error *err);

#endif
