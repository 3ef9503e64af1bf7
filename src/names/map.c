#include "names/map.h"

static struct span partner(const struct table *from, const struct table *to, struct span key)
{
	size_t number = table_find(from, key);

	return number == NOT_IN_TABLE ? (struct span){ 0 } : to->keys.at[number];
}

struct span map_alias_of(const struct map *map, struct span identifier)
{
	struct span alias = partner(&map->identifiers, &map->aliases, identifier);

	return alias.len || !map->base ? alias : map_alias_of(map->base, identifier);
}

struct span map_identifier_of(const struct map *map, struct span alias)
{
	struct span identifier = partner(&map->aliases, &map->identifiers, alias);

	return identifier.len || !map->base ? identifier : map_identifier_of(map->base, alias);
}

static struct span stem_of(struct span text)
{
	return span_cut(text, 0, min_size(text.len, stem_length(text)));
}

size_t map_find_stem(const struct map *map, struct span text)
{
	return table_find(&map->stems, stem_of(text));
}

bool map_has_stem(const struct map *map, struct span text)
{
	return table_has(&map->stems, stem_of(text)) ||
	       (map->base && map_has_stem(map->base, text));
}

bool map_add_alias(struct map *map, struct span identifier, struct span alias, struct error *err)
{
	if (!alias.len || alias.len != identifier.len)
		return fail(err, ST_CORRUPT, "an alias is not as long as its name");
	if (map_alias_of(map, identifier).len || map_has_stem(map, alias))
		return fail(err, ST_CORRUPT, "a name has two aliases, or two aliases start alike");
	return table_insert(&map->identifiers, identifier, err) &&
	       table_insert(&map->aliases, alias, err) &&
	       table_insert(&map->stems, stem_of(alias), err);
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

struct map_size map_size(const struct map *map)
{
	return (struct map_size){ .aliases = map->aliases.keys.len,
				  .kernels = map->kernels.keys.len,
				  .files = map->files.keys.len,
				  .results = map->results.keys.len };
}

bool map_merge(struct map *map, const struct map *from, struct map_size count, struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < count.aliases; i++) {
		struct span identifier = from->identifiers.keys.at[i],
			    alias = from->aliases.keys.at[i];

		ok = span_equal(map_alias_of(map, identifier), alias) ||
		     map_add_alias(map, identifier, alias, err);
	}
	for (size_t i = 0; ok && i < count.kernels; i++)
		ok = table_insert(&map->kernels, from->kernels.keys.at[i], err);
	for (size_t i = 0; ok && i < count.files; i++)
		ok = table_insert(&map->files, from->files.keys.at[i], err);
	for (size_t i = 0; ok && i < count.results; i++)
		ok = table_insert(&map->results, from->results.keys.at[i], err);
	return ok;
}

void map_free(struct map *map)
{
	table_free(&map->identifiers);
	table_free(&map->aliases);
	table_free(&map->stems);
	table_free(&map->kernels);
	table_free(&map->files);
	table_free(&map->results);
	*map = (struct map){ 0 };
}
