/* Compressed offload bundles: CCOB versions 1 to 3. */
#ifndef CODE_CCOB_H
#define CODE_CCOB_H

#include "code/compress.h"

struct ccob {
	unsigned version;
	size_t header_len;
	uint64_t total; /* as the header states it; 0 in version 1 */
	uint64_t hash;
	struct stream stream;
};

bool ccob_probe(struct span head);
/* Reads the header only. `bytes` may run on past the bundle. */
bool ccob_parse(struct span bytes, struct ccob *ccob_ret, struct error *err);
/* Whether the header is sound and a stream of its method follows. */
bool ccob_is_likely(struct span head);

/* Valid once the stream has been unpacked. */
static inline size_t ccob_len(const struct ccob *ccob)
{
	return ccob->header_len + ccob->stream.len;
}

struct ccob_fit {
	size_t room;      /* the result may not be longer */
	bool fill_room;   /* nor shorter: its reader takes all of a fixed slot for the stream */
	bool much_zeroed; /* so that quick compression is likely to do */
};

/* Packs `plain` with the version and method of `like`, trying harder until the result is at most
 * 5% longer than `like` was. Fails with ST_CORRUPT if no effort makes it fit. Only its first bytes
 * spell CCOB_MAGIC. */
bool ccob_pack(struct codec *codec, const struct ccob *like, struct span plain, struct ccob_fit fit,
	       struct buf *packed_ret, struct error *err);

#endif
