/* The aliases of the names that records look up. `renaming` may be NULL. */
#ifndef ENGINE_RECORD_NAMES_H
#define ENGINE_RECORD_NAMES_H

#include "capture/record.h"
#include "names/renaming.h"

/* Empty if the name stays. */
struct span name_alias(const struct renaming *renaming, enum use use, struct span name);
/* Overwrites each name that has one in `bytes`, which hold the record. */
void record_put_aliases(const struct renaming *renaming, const struct record *record,
			struct mut_span bytes);

#endif
