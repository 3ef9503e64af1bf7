/* The container formats. */
#ifndef STORE_PACKING_H
#define STORE_PACKING_H

#include "base/error.h"
#include "base/span.h"

/* A compressor's name stands for a tar inside it. */
enum packing {
	PACKING_NONE,
	PACKING_TAR,
	PACKING_GZIP,
	PACKING_ZSTD,
	PACKING_XZ,
	PACKING_BZIP2,
	PACKING_LZ4,
	PACKING_ZIP,
	PACKING_7Z,
	PACKING_DEB,
	PACKING_RPM,
};

/* A package is read for its code only. */
static inline bool packing_is_package(enum packing packing)
{
	return packing == PACKING_DEB || packing == PACKING_RPM;
}

#define PACKING_HEAD_SIZE 512
#define SPLIT_ZIP_REFUSAL \
	"it is one part of several; unpack them with `7z x NAME.zip`, and name what comes out"

enum packing packing_of_content(struct span head);
bool packing_is_skippable_frame(struct span head);
/* *stem_ret, if given, is the length of the name without its suffix. */
enum packing packing_of_name(const char *name, size_t *stem_ret);
/* "tar.zst" and the like. */
bool packing_parse(const char *name, enum packing *packing_ret, struct error *err);

/* For an archive of a format that is not read: what it is, and how to get round it. Else NULL. */
const char *packing_refusal(struct span head, const char *name);
/* The same, if `name` is that of one part of a split archive. */
const char *packing_part_refusal(const char *name);
/* Whether it is named like a wheel, or a package of Debian, RPM or conda. */
bool packing_name_is_package(const char *name);
/* Whether its start or its name is that of any archive, readable or not. */
bool packing_is_likely(struct span head, const char *name);
/* Whether people would take a file of this name for an archive, of whatever format. */
bool packing_name_is_archive(const char *name);

#endif
