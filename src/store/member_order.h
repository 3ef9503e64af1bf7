/* Orders an archive's members so that equal files follow each other and compress to almost
 * nothing. */
#ifndef STORE_MEMBER_ORDER_H
#define STORE_MEMBER_ORDER_H

#include "store/sink.h"

struct ordered_item {
	const struct item *item;
	uint64_t start_digest;
	bool has_copy;
};

/* First the files without a copy, by path; then each set of equal files. */
struct member_order {
	struct ordered_item *at; /* as many as there are items; the caller frees it */
	uint64_t reach;          /* the longest distance from a file to its copy, or 0 */
};

/* Equal files are guessed from their size and first bytes: a wrong guess costs only time. */
bool member_order_make(const struct sink *sink, const struct items *items, uint64_t reach_most,
		       struct member_order *order_ret, struct error *err);

#endif
