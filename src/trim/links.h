/* What one piece refers to. */
#ifndef TRIM_LINKS_H
#define TRIM_LINKS_H

#include "code/amdgpu/routine.h"
#include "findings/doubt.h"
#include "trim/pieces.h"

struct piece_link {
	const struct piece *to;
	enum doubt doubt;      /* if that piece is only a neighbour which could be meant */
	uint64_t address;      /* that is referred to */
	struct range distance; /* the bytes of the referring piece that depend on where it lies */
};

/* Valid when zeroed, and reused from one piece to the next. */
struct links {
	VEC(struct piece_link) list;
	bool is_obscure;     /* it may refer to any piece at all */
	bool needs_all_data; /* it has an address that may belong to any object */
	bool moves_address;  /* it does more with an address of data than to access what is there */
	uint64_t first_indexed; /* the lowest address of data that it indexes from, or UINT64_MAX */
	struct routine routine;
};

bool links_find(const struct pieces *pieces, const struct piece *piece, struct links *links,
		struct error *err);
void links_free(struct links *links);

#endif
