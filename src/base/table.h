/* Numbers distinct byte strings in the order of their arrival, so that a vector beside the table
 * can hold what belongs to each. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/memory.h"

#define NOT_IN_TABLE SIZE_MAX

/* Valid when zeroed. Finding does not change it, so threads can share one. */
struct table {
	VEC(struct span) keys; /* copies, each followed by a NUL */
	struct table_slot *slots;
	size_t slot_count;
	struct arena text;
};

size_t table_find(const struct table *table, struct span key);
/* A new key gets the number that keys.len had before. */
bool table_add(struct table *table, struct span key, size_t *number_ret, struct error *err);
void table_free(struct table *table);

/* For a table that is only a set. */
static inline bool table_has(const struct table *table, struct span key)
{
	return table_find(table, key) != NOT_IN_TABLE;
}

static inline bool table_insert(struct table *table, struct span key, struct error *err)
{
	return table_add(table, key, &(size_t){ 0 }, err);
}

#endif
