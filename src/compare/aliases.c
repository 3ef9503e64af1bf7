#include "compare/aliases.h"

/* How much of the two is that pair of the map, if all that there is of them fits it; else 0. */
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

/* Of the longest identifier that the old bytes start with, whose alias the new start with. */
static size_t renamed_length(const struct map *map, struct pair p)
{
	size_t len = 0;

	for (size_t stem = min_size(p.new.len, ALIAS_STEM); stem && !len; stem--) {
		size_t number = map_find_stem(map, span_cut(mut_view(p.new), 0, stem));

		len = number == NOT_IN_TABLE ? 0 : length_of_pair(map, number, p);
	}
	for (size_t i = 0; !len && p.new.len < ALIAS_STEM &&i < map->aliases.keys.len; i++)
		len = length_of_pair(map, i, p);
	return len;
}

struct range alias_around(const struct checker *c, struct pair p, size_t at)
{
	struct range best = { .from = at, .to = at };

	/* An alias may start with the same bytes as its identifier. */
	for (size_t back = 0; c->map && back <= min_size(at, ALIAS_STEM); back++) {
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
