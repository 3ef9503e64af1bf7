/* Names differ by the pairs of the map, and by nothing else. */
#include "compare/explain_text.h"

#define LONGEST_STEM (sizeof TENSILE_PREFIX - 1 + ALIAS_STEM)

/* If the old bytes start with the map's identifier `number` and the new ones with its alias,
 * returns their length, or as much of it as `p` holds. Otherwise 0. */
static size_t length_of_pair(const struct map *map, size_t number, struct pair p)
{
	struct span identifier = map->identifiers.keys.at[number];
	struct span alias = map->aliases.keys.at[number];
	size_t len = min_size(alias.len, p.old.len);

	if (memcmp(p.old.data, identifier.data, len) != 0 ||
	    memcmp(p.new.data, alias.data, len) != 0)
		return 0;
	return len;
}

/* The length of the longest identifier that the old bytes start with and whose alias the new bytes
 * start with, or 0. */
static size_t renamed_length(const struct map *map, struct pair p)
{
	struct span new = mut_view(p.new);
	size_t len = 0;

	for (size_t stem = min_size(new.len, stem_length(new)); stem && !len; stem--) {
		size_t number = map_find_stem(map, span_cut(new, 0, stem));

		len = number == NOT_IN_TABLE ? 0 : length_of_pair(map, number, p);
	}
	return len;
}

struct range alias_around(const struct checker *c, struct pair p, size_t at)
{
	struct range best = { .from = at, .to = at };

	/* An alias may start with the same bytes as its identifier. */
	for (size_t back = 0; c->map && back <= min_size(at, LONGEST_STEM); back++) {
		size_t from = at - back, to = from + renamed_length(c->map, pair_from(p, from));

		if (to > best.to)
			best = (struct range){ .from = from, .to = to };
	}
	return best;
}

void explain_aliases(struct checker *c, struct pair p)
{
	for (size_t at = 0; c->map && (at = next_difference(p, at)) < p.old.len;) {
		struct range alias = alias_around(c, p, at);

		restore(pair_range(p, alias));
		at = max_size(alias.to, at + 1);
	}
}

static struct span joined(struct span identifier, struct span alias, size_t len,
			  uint8_t room[2 * LONGEST_STEM])
{
	memcpy(room, identifier.data, len);
	memcpy(room + len, alias.data, len);
	return (struct span){ .data = room, .len = 2 * len };
}

static bool list_cut_pairs(struct checker *c)
{
	uint8_t room[2 * LONGEST_STEM];

	for (size_t i = 0; i < c->map->aliases.keys.len; i++) {
		struct span alias = c->map->aliases.keys.at[i];

		for (size_t len = 1; len < min_size(alias.len, stem_length(alias)); len++)
			if (!table_insert(&c->cut_pairs,
					  joined(c->map->identifiers.keys.at[i], alias, len, room),
					  c->err))
				return false;
	}
	return true;
}

bool explain_cut_aliases(struct checker *c, struct pair p)
{
	uint8_t room[2 * LONGEST_STEM];

	explain_aliases(c, p);
	if (!c->map || pair_equal(p))
		return true;
	if (!c->cut_pairs.keys.len && !list_cut_pairs(c))
		return false;
	for (size_t len = min_size(p.old.len, LONGEST_STEM - 1); len; len--) {
		struct pair end = pair_from(p, p.old.len - len);

		if (table_has(&c->cut_pairs, joined(end.old, mut_view(end.new), len, room)))
			restore(end);
	}
	return true;
}
