/* Writes the MD5 into freshly compressed bundles, several at a time. A bundle waits here in its
 * compressed form and is decompressed piece by piece, which takes far less memory than holding
 * several payloads would. */
#ifndef CODE_SEALER_H
#define CODE_SEALER_H

#include "base/md5_lanes.h"
#include "code/compress.h"

typedef bool sealed_fn(void *context, size_t tag, struct span bundle, struct error *err);

struct sealer_lane {
	bool busy, ended; /* ended: `unhashed` runs to the end of the padding */
	size_t tag;
	struct buf bundle, piece;
	struct span unread, unhashed; /* what is left of those two */
	uint64_t size, unpacked;      /* of its payload */
	struct codec codec;
};

/* One thread's; valid when zeroed, but for the first two fields. */
struct sealer {
	sealed_fn *deliver;
	void *context;
	struct sealer_lane lanes[MD5_LANES];
	struct md5_lanes md5;
};

/* Copies `bundle`, which ccob_pack left without a hash. May deliver earlier ones to make room. */
bool sealer_add(struct sealer *sealer, struct span bundle, size_t tag, struct error *err);
/* Delivers all that still wait. */
bool sealer_finish(struct sealer *sealer, struct error *err);
void sealer_free(struct sealer *sealer);

#endif
