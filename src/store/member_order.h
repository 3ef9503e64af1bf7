/* Orders an archive's members so that equal files follow each other, where a compressor sees it. */
#ifndef STORE_MEMBER_ORDER_H
#define STORE_MEMBER_ORDER_H

#include "store/sink.h"

struct ordered_item {
	const struct item *item;
	uint64_t start_digest;
	bool has_twin;
};

/* First what has no twin, by path; then the twins. */
struct member_order {
	struct ordered_item *at; /* as many as there are items; the caller frees it */
	uint64_t reach;          /* how far apart twins are at most; 0 if there are none */
};

/* Twins are only guessed, from their size and start: a wrong guess costs nothing but time. */
bool member_order_make(const struct sink *sink, const struct items *items, uint64_t reach_most,
		       struct member_order *order_ret, struct error *err);

#endif
