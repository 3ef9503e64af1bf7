/* Finds the files that may be code, and orders them for the threads. The processes of a job store
 * the same libraries, so files of one name and size form a group, to be compared and worked on
 * once. */
#ifndef ENGINE_CANDIDATES_H
#define ENGINE_CANDIDATES_H

#include "base/ranges.h"
#include "engine/plan.h"

struct candidate {
	size_t file;
	uint64_t size, cost; /* the memory that working on it takes; 0: not code after all */
	const char *name;
	unsigned class; /* files of different classes get different fates */
	/* Known once its group has been compared: */
	bool is_twin; /* an earlier one holds the same bytes */
	struct candidate *next_twin;
};

/* Valid when zeroed. */
struct candidates {
	VEC(struct candidate) list;
	VEC(struct range)
	groups; /* of the list; the costliest first, so that no thread ends alone */
};

/* `candidates_ret` needs candidates_free either way. */
bool candidates_find(const struct plan *plan, struct candidates *candidates_ret, struct error *err);
void candidates_free(struct candidates *candidates);

#endif
