/* The map, arranged for translating in one direction. */
#ifndef NAMES_DICTIONARY_H
#define NAMES_DICTIONARY_H

#include "base/ranges.h"
#include "names/map.h"

/* Equally long. */
struct term {
	struct span from, to;
};

/* Sorted by `from`, so that those which start alike are neighbours. */
struct terms {
	struct term *at;
	size_t len, cap;
};

struct dictionary {
	const struct map *map;
	bool outgoing;      /* from the real names to the aliases */
	struct terms names; /* identifiers, and the mangled names of kernels */
	struct terms hashes;
	struct arena text;
	struct ranges identifiers; /* scratch */
};

/* `dictionary_ret` needs dictionary_free even after a failure. */
bool dictionary_open(const struct map *map, bool outgoing, struct dictionary *dictionary_ret,
		     struct error *err);
void dictionary_free(struct dictionary *dictionary);

/* The other form of an identifier; empty if there is none. */
struct span dictionary_find(const struct dictionary *dictionary, struct span identifier);
/* A view of the terms whose `from` starts with `start`. */
struct terms terms_starting(const struct terms *terms, struct span start);

#endif
