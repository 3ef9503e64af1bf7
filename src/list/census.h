/* A census is a set of keys, such as names or strings, each with its owners: the processes that
 * have it. */
#ifndef LIST_CENSUS_H
#define LIST_CENSUS_H

#include "result/listing.h"

struct census_row {
	uint64_t first; /* the least that census_add was given for this key */
	unsigned flags; /* the union of all that it was given */
};

struct census {
	struct table keys;
	VEC(struct census_row) rows;
	VEC(uint64_t) owners; /* for each key, `words` words with a bit for each process */
	uint64_t *current;    /* the owners that census_add adds to a key */
	size_t words;
};

/* One for each thread, so that adding takes no lock. Valid when zeroed. */
struct censuses {
	struct census *at;
	size_t len;
};

bool censuses_start(struct censuses *all, size_t count, size_t processes, struct error *err);
/* Adds the other censuses to the first, and frees them. */
bool censuses_merge(struct censuses *all, struct error *err);
void censuses_free(struct censuses *all);

/* These set `current` to one process, and add one to it. NO_PROCESS adds none. */
void census_choose_owner(struct census *census, uint32_t process);
void census_add_owner(struct census *census, uint32_t process);
/* `number_ret` may be NULL. */
bool census_add(struct census *census, struct span key, struct census_row row, size_t *number_ret,
		struct error *err);

/* The owners of a key, as the listing names them. NULL if memory runs out. */
const struct ranks *census_ranks(const struct census *census, size_t number,
				 struct listing *listing, struct error *err);

#endif
