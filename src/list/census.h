/* Distinct things, each with the processes that have it. */
#ifndef LIST_CENSUS_H
#define LIST_CENSUS_H

#include "result/listing.h"

struct census_row {
	uint64_t first; /* the least of all that were given */
	unsigned flags; /* their union */
};

struct census {
	struct table keys;
	VEC(struct census_row) rows;
	VEC(uint64_t) owners; /* for each key, `words` words with a bit for each process */
	uint64_t *current;    /* such a set: those that census_add gives a key to */
	size_t words;
};

/* One for each thread, so that adding takes no lock. Valid when zeroed. */
struct censuses {
	struct census *at;
	size_t len;
};

bool censuses_start(struct censuses *all, size_t count, size_t processes, struct error *err);
/* Adds the others to the first, and frees them. */
bool censuses_merge(struct censuses *all, struct error *err);
void censuses_free(struct censuses *all);

/* The first starts the current set anew, and the second adds to it. NO_PROCESS is no owner. */
void census_choose_owner(struct census *census, uint32_t process);
void census_add_owner(struct census *census, uint32_t process);
/* `number_ret` may be NULL. */
bool census_add(struct census *census, struct span key, struct census_row row, size_t *number_ret,
		struct error *err);

/* The owners of a key, as the listing names them. NULL if memory runs out. */
const struct ranks *census_ranks(const struct census *census, size_t number,
				 struct listing *listing, struct error *err);

#endif
