/* The map, arranged for translating in one direction. */
#ifndef TRANSLATE_DICTIONARY_H
#define TRANSLATE_DICTIONARY_H

#include "base/terms.h"
#include "names/map.h"

/* An identifier of this length is translated wherever it stands, and so is a part of one. */
#define SHORTEST_PIECE ALIAS_STEM

/* Each term's `other` is its translation, which is equally long. */
struct dictionary {
	const struct map *map;
	bool outgoing;            /* from the real names to the aliases */
	struct terms identifiers; /* of at least SHORTEST_PIECE bytes */
	struct terms backwards;   /* the same, from end to start; only if outgoing */
	struct terms names;       /* all identifiers, and the mangled names of kernels */
	struct terms hashes;
	struct arena text;
};

/* `dictionary_ret` needs dictionary_free even after a failure. */
bool dictionary_open(const struct map *map, bool outgoing, struct dictionary *dictionary_ret,
		     struct error *err);
void dictionary_free(struct dictionary *dictionary);

/* The other form of an identifier; empty if there is none. */
struct span dictionary_find(const struct dictionary *dictionary, struct span identifier);
/* Writes text.len bytes. */
void reverse_copy(struct span text, uint8_t *copy_ret);

#endif
