/* What the steps of trim_plan share. Private to this folder. */
#ifndef TRIM_PLANNING_H
#define TRIM_PLANNING_H

#include "trim/reach.h"
#include "trim/trim.h"

struct planning {
	const struct linked_image *image;
	const struct defined_names *roots;
	struct reach reach;
	struct trim *trim;
	struct table staying_names; /* of symbols */
	struct error *err;
};

static inline bool piece_stays(const struct planning *p, const struct piece *piece)
{
	return p->reach.fates[piece - p->image->pieces.list.at].stays;
}

static inline size_t offset_in_image(const struct planning *p, const uint8_t *byte)
{
	return (size_t)(byte - p->image->elf.bytes.data);
}

static inline void count_trimmed(const struct planning *p, enum trimmed_sort sort, size_t at,
				 struct span name, uint64_t bytes)
{
	struct trimmed *trimmed = &p->trim->trimmed[sort];

	if (!trimmed->amount.count) {
		trimmed->first_at = at;
		trimmed->first_name = name;
	}
	amount_add(&trimmed->amount, bytes);
}

/* Decides on the symbols and their names, and fills p->staying_names. */
bool plan_symbols(struct planning *p);
/* Decides on the kernels' entries and the printf formats. Needs p->staying_names. */
bool plan_metadata(struct planning *p);

#endif
