/* The private map in memory: the key that aliases are made from, the aliases given so far, and
 * the old hash of each changed file. map_file.h reads and writes it. */
#ifndef NAMES_MAP_H
#define NAMES_MAP_H

#include "base/table.h"

#define MAP_KEY_SIZE 32
/* No two aliases of at least this length start with the same so many bytes. */
#define ALIAS_STEM 6
/* The hex digits of a content hash, as in a stored file's name. */
#define MAP_HASH_DIGITS 32

/* Valid when zeroed. Finding does not change it, so threads can share one. */
struct map {
	uint8_t key[MAP_KEY_SIZE];
	struct table identifiers, aliases; /* equal numbers belong together */
	struct table stems;                /* each alias, cut to ALIAS_STEM; numbered likewise */
	struct table kernels;              /* real mangled names, which a replayer may shorten */
	struct table files;                /* a new hash, then the old one */
};

/* These give an empty span for what the map lacks. */
struct span map_alias_of(const struct map *map, struct span identifier);
struct span map_identifier_of(const struct map *map, struct span alias);

/* The number of the alias whose stem `text` starts with, or NOT_IN_TABLE. */
size_t map_find_stem(const struct map *map, struct span text);

/* Fails with ST_CORRUPT unless the two are equally long, and both are new. */
bool map_add_alias(struct map *map, struct span identifier, struct span alias, struct error *err);
bool map_add_file(struct map *map, const char *new_hash, const char *old_hash, struct error *err);
bool map_has_file(const struct map *map, const char *new_hash, const char *old_hash);
void map_free(struct map *map);

#endif
