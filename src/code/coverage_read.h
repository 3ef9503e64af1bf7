/* Yields the names in coverage and profile tables. */
#ifndef CODE_COVERAGE_READ_H
#define CODE_COVERAGE_READ_H

#include "code/coverage.h"
#include "code/reading.h"

/* What the tables of one image have in common. Valid when zeroed. */
struct coverage {
	uint64_t last_counter, counter_searches;
};

/* `stored` holds the table, and says whether it may change. */
bool coverage_read_table(struct reading *r, struct coverage *c, const struct region *stored,
			 const struct name_table *table);
bool coverage_read_section(struct reading *r, struct coverage *c, const struct region *section,
			   enum coverage_table type);

#endif
