/* What becomes of the names that records look up. `renaming` may be NULL. */
#ifndef ENGINE_RECORD_NAMES_H
#define ENGINE_RECORD_NAMES_H

#include "capture/record.h"
#include "names/renaming.h"

/* Empty if the name stays. */
struct span name_alias(const struct renaming *renaming, enum use use, struct span name);
/* In `bytes`, which hold the record, zeroes the name of a variable in `idle`, and overwrites any
 * other that has an alias. */
void record_put_names(const struct renaming *renaming, const struct table *idle,
		      const struct record *record, struct mut_span bytes);

static inline bool names_may_change(const struct renaming *renaming, const struct table *idle)
{
	return renaming_has_patterns(renaming) || idle->keys.len;
}

#endif
