#include "names/map.h"

static struct span partner(const struct table *from, const struct table *to, struct span key)
{
	size_t number = table_find(from, key);

	return number == NOT_IN_TABLE ? (struct span){ 0 } : to->keys.at[number];
}

struct span map_alias_of(const struct map *map, struct span identifier)
{
	return partner(&map->identifiers, &map->aliases, identifier);
}

struct span map_identifier_of(const struct map *map, struct span alias)
{
	return partner(&map->aliases, &map->identifiers, alias);
}

static struct span at_most(struct span text, size_t len)
{
	return span_cut(text, 0, min_size(text.len, len));
}

size_t map_find_stem(const struct map *map, struct span text)
{
	return table_find(&map->stems, at_most(text, ALIAS_STEM));
}

/* Whether the two start with a pair of the map, or are the start of one. */
static bool starts_with_pair(const struct map *map, size_t number, struct span before,
			     struct span after)
{
	struct span identifier = map->identifiers.keys.at[number];
	size_t len = min_size(identifier.len, before.len);

	return span_equal(at_most(before, len), at_most(identifier, len)) &&
	       span_equal(at_most(after, len), at_most(map->aliases.keys.at[number], len));
}

/* The length of the longest pair that the two start with, or 0. */
static size_t pair_length(const struct map *map, struct span before, struct span after)
{
	for (size_t len = min_size(after.len, ALIAS_STEM); len; len--) {
		size_t number = map_find_stem(map, at_most(after, len));

		if (number != NOT_IN_TABLE && starts_with_pair(map, number, before, after))
			return min_size(map->aliases.keys.at[number].len, after.len);
	}
	/* A name that was cut within a stem. */
	for (size_t i = 0; after.len < ALIAS_STEM && i < map->aliases.keys.len; i++)
		if (map->aliases.keys.at[i].len > after.len &&
		    starts_with_pair(map, i, before, after))
			return after.len;
	return 0;
}

bool map_explains(const struct map *map, struct span before, struct span after)
{
	if (before.len != after.len)
		return false;
	for (size_t at = 0; at < before.len;) {
		size_t end = at;

		if (before.data[at] == after.data[at]) {
			at++;
			continue;
		}
		/* An alias may start as its identifier does, by chance or with "Sp3". */
		for (size_t back = 0; back <= min_size(at, ALIAS_STEM); back++) {
			size_t from = at - back;

			end = max_size(end, from + pair_length(map, span_from(before, from),
							       span_from(after, from)));
		}
		if (end == at)
			return false;
		at = end;
	}
	return true;
}

bool map_add_alias(struct map *map, struct span identifier, struct span alias, struct error *err)
{
	if (!alias.len || alias.len != identifier.len)
		return fail(err, ST_CORRUPT, "an alias is not as long as its name");
	if (map_alias_of(map, identifier).len || map_find_stem(map, alias) != NOT_IN_TABLE)
		return fail(err, ST_CORRUPT, "a name has two aliases, or two aliases start alike");
	return table_insert(&map->identifiers, identifier, err) &&
	       table_insert(&map->aliases, alias, err) &&
	       table_insert(&map->stems, at_most(alias, ALIAS_STEM), err);
}

static struct span file_pair(const char *new_hash, const char *old_hash,
			     uint8_t room[2 * MAP_HASH_DIGITS])
{
	memcpy(room, new_hash, MAP_HASH_DIGITS);
	memcpy(room + MAP_HASH_DIGITS, old_hash, MAP_HASH_DIGITS);
	return (struct span){ .data = room, .len = 2 * MAP_HASH_DIGITS };
}

bool map_add_file(struct map *map, const char *new_hash, const char *old_hash, struct error *err)
{
	uint8_t room[2 * MAP_HASH_DIGITS];

	return table_insert(&map->files, file_pair(new_hash, old_hash, room), err);
}

bool map_has_file(const struct map *map, const char *new_hash, const char *old_hash)
{
	uint8_t room[2 * MAP_HASH_DIGITS];

	return table_has(&map->files, file_pair(new_hash, old_hash, room));
}

void map_free(struct map *map)
{
	table_free(&map->identifiers);
	table_free(&map->aliases);
	table_free(&map->stems);
	table_free(&map->kernels);
	table_free(&map->files);
}
