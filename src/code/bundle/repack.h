/* Puts a bundle back in its place once its contents have changed. No other bundle moves, and only
 * the last one of a file or of a payload changes the length of that. */
#ifndef CODE_BUNDLE_REPACK_H
#define CODE_BUNDLE_REPACK_H

#include "code/bundle/fat_binary.h"

struct repack_request {
	struct mut_span fat_binary; /* that holds the bundle */
	/* If the bundle is compressed: */
	size_t payload_len; /* what is left of it */
	bool much_zeroed;
};

struct repacked {
	size_t fat_binary_len; /* what is left of the one that holds the bundle */
	bool new_tail;         /* the bundle is in `packed`, and belongs at the end of that */
};

/* Whether the part is a fat binary that makes up a whole file or a whole payload. */
bool fat_binary_may_shrink(const struct code_part *part);
/* Call it when the walk leaves the bundle. Fails with ST_CORRUPT if it does not fit. */
bool bundle_repack(const struct code_part *bundle, const struct repack_request *request,
		   struct codec *codec, struct buf *packed, struct repacked *result_ret,
		   struct error *err);

#endif
