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
