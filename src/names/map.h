/* The private map in memory: the key that aliases are made from, the aliases given so far, and
 * the old hash of each changed file, and the old numbers of events. map_file.h reads and writes it.
 */
#ifndef NAMES_MAP_H
#define NAMES_MAP_H

#include "base/table.h"

#define MAP_KEY_SIZE 32
/* The keyed bytes at the start of an alias. */
#define ALIAS_STEM 6
/* The replayer tests for this start of a kernel's name, so an alias keeps it before its stem. */
#define TENSILE_PREFIX "Cijk_"
/* The hex digits of a content hash, as in a stored file's name. */
#define MAP_HASH_DIGITS 32

/* Valid when zeroed. Finding does not change it, so threads can share one. */
struct map {
	uint8_t key[MAP_KEY_SIZE];
	struct table identifiers, aliases; /* equal numbers belong together */
	struct table stems;                /* each alias, cut to its stem; numbered likewise */
	struct table kernels;              /* real mangled names, which a replayer may shorten */
	struct table files;                /* a new hash, then the old one */
	struct table results;              /* see result_numbers.h */
	/* If set, this map holds only additions to that one, and lookups of aliases try both. */
	const struct map *base;
};

/* How many entries each table of a map has. Entries are only ever appended. */
struct map_size {
	size_t aliases, kernels, files, results;
};

/* No two aliases start with the same so many bytes. */
static inline size_t stem_length(struct span alias)
{
	return ALIAS_STEM + (span_starts(alias, TENSILE_PREFIX) ? strlen(TENSILE_PREFIX) : 0);
}

/* These give an empty span for what the map lacks. */
struct span map_alias_of(const struct map *map, struct span identifier);
struct span map_identifier_of(const struct map *map, struct span alias);

/* The number of the alias whose stem `text` starts with, or NOT_IN_TABLE. It ignores `base`. */
size_t map_find_stem(const struct map *map, struct span text);
bool map_has_stem(const struct map *map, struct span text);

/* Fails with ST_CORRUPT unless the two are equally long, and both are new. */
bool map_add_alias(struct map *map, struct span identifier, struct span alias, struct error *err);
bool map_add_file(struct map *map, const char *new_hash, const char *old_hash, struct error *err);
bool map_has_file(const struct map *map, const char *new_hash, const char *old_hash);
struct map_size map_size(const struct map *map);
/* Adds what `map` lacks of the first entries of `from`. Fails with ST_CORRUPT if they disagree. */
bool map_merge(struct map *map, const struct map *from, struct map_size count, struct error *err);
/* Leaves it zeroed. */
void map_free(struct map *map);

#endif
