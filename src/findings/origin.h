/* What a trimmed image remembers of the image that it was made from, so that fingerprints and
 * `list --match` still know it. Without the instructions that went, it tests no guess at a name. */
#ifndef FINDINGS_ORIGIN_H
#define FINDINGS_ORIGIN_H

#include "base/digest.h"
#include "base/error.h"

/* Zeroed, the image has none. */
struct origin {
	struct digest identity; /* as from image_identity */
	struct digest code_tag; /* as from code_tag_of; zeros if the image had no room for it */
	/* The share of the image's sums that went. Only values that were accepted count. */
	uint64_t paths, matches;
	bool keeps_all_data; /* because of DOUBT_OFFSET, whose evidence may have gone since */
};

static inline bool origin_is_known(const struct origin *origin)
{
	return !span_is_zero(SPAN_OF_OBJECT(origin->identity));
}

/* Stands for a code hash, and does not lead back to it. With the code hash itself, the identity
 * would give away the hash of the kernels' names. */
bool code_tag_of(struct digest code_hash, struct digest *tag_ret, struct error *err);

#endif
