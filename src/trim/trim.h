/* Takes out of one image what replay cannot reach. It is planned on the image as it came, and
 * carried out after all other edits, none of which moves a byte. */
#ifndef TRIM_TRIM_H
#define TRIM_TRIM_H

#include "code/code.h"
#include "code/elf/stored_origin.h"

enum trimmed_sort { TRIMMED_KERNELS, TRIMMED_FUNCTIONS, TRIMMED_DATA, TRIMMED_SORTS };

struct trimmed {
	struct amount amount;
	size_t first_at;        /* where in the image the first one is */
	struct span first_name; /* in the image; may be empty */
};

/* Valid when zeroed. Offsets count from the start of the image. */
struct trim {
	struct trimmed trimmed[TRIMMED_SORTS];
	uint64_t in_doubt[DOUBT_COUNT]; /* bytes that stay */
	/* An object goes that lies behind an indexed one. If the index has a negative constant part
	 * of just that distance, the address was meant for it; nothing in the image can tell. */
	bool trusts_an_index;
	bool keeps_all_data; /* for the origin */

	struct ranges zeroed;      /* instructions, data, symbols and names; joined */
	struct ranges entries;     /* of the metadata */
	struct ranges relocations; /* whole entries */
	bool changes_identity, changes_dynamic_symbols;
	/* Where the origin goes: in the section `notes`, or else in these entries of symbols. */
	bool has_room_in_notes;
	size_t notes;
	size_t free_symbols[ORIGIN_PARTS], free_symbol_count;
};

/* `roots` are the kernels and variables that replay looks up in it. `trim_ret` needs trim_free
 * either way. */
bool trim_plan(const struct code_part *image, const struct defined_names *roots,
	       const struct limits *limits, struct trim *trim_ret, struct error *err);
bool trim_apply(const struct trim *trim, const struct origin *origin, const struct limits *limits,
		struct mut_span image, struct error *err);
void trim_free(struct trim *trim);

static inline bool trim_changes(const struct trim *trim)
{
	return trim->trimmed[TRIMMED_KERNELS].amount.count ||
	       trim->trimmed[TRIMMED_FUNCTIONS].amount.count ||
	       trim->trimmed[TRIMMED_DATA].amount.count;
}

#endif
