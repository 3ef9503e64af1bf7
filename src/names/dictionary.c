#include "names/dictionary.h"

#include "base/activity.h"
#include "names/name_parts.h"

static int by_bytes(struct span a, struct span b)
{
	int order = memcmp(a.data, b.data, min_size(a.len, b.len));

	return order ? order : order_of(a.len, b.len);
}

static int by_from(const void *a, const void *b)
{
	return by_bytes(((const struct term *)a)->from, ((const struct term *)b)->from);
}

static int by_from_and_to(const void *a, const void *b)
{
	int order = by_from(a, b);

	return order ? order : by_bytes(((const struct term *)a)->to, ((const struct term *)b)->to);
}

static bool add(const struct dictionary *d, struct terms *terms, struct span real,
		struct span alias, struct error *err)
{
	return vec_push(terms, err,
			(struct term){ .from = d->outgoing ? real : alias,
				       .to = d->outgoing ? alias : real });
}

static bool add_kernel(struct dictionary *d, struct span kernel, struct error *err)
{
	struct mut_span renamed = { .data = (uint8_t *)arena_copy(&d->text, kernel, err),
				    .len = kernel.len };

	if (!renamed.data || !part_identifiers(kernel, &d->identifiers, err))
		return false;
	vec_each(r, &d->identifiers) {
		struct span alias = map_alias_of(d->map, span_range(kernel, *r));

		if (alias.len)
			memcpy(renamed.data + r->from, alias.data, alias.len);
	}
	return add(d, &d->names, kernel, mut_view(renamed), err);
}

bool dictionary_open(const struct map *map, bool outgoing, struct dictionary *dictionary_ret,
		     struct error *err)
{
	struct dictionary *d = dictionary_ret;

	*d = (struct dictionary){ .map = map, .outgoing = outgoing };
	for (size_t i = 0; i < map->aliases.keys.len; i++)
		if (!add(d, &d->names, map->identifiers.keys.at[i], map->aliases.keys.at[i], err))
			return false;
	vec_each(kernel, &map->kernels.keys)
		if (!activity_continue(err) || !add_kernel(d, *kernel, err))
			return false;
	vec_each(pair, &map->files.keys)
		if (!add(d, &d->hashes, span_from(*pair, MAP_HASH_DIGITS),
			 span_cut(*pair, 0, MAP_HASH_DIGITS), err))
			return false;
	vec_sort(&d->names, by_from_and_to);
	vec_sort(&d->hashes, by_from_and_to);
	return true;
}

void dictionary_free(struct dictionary *d)
{
	free(d->names.at);
	free(d->hashes.at);
	free(d->identifiers.at);
	arena_free(&d->text);
}

struct span dictionary_find(const struct dictionary *d, struct span identifier)
{
	return (d->outgoing ? map_alias_of : map_identifier_of)(d->map, identifier);
}

struct terms terms_starting(const struct terms *terms, struct span start)
{
	size_t first = vec_first_from(terms, &(struct term){ .from = start }, by_from);
	size_t end = first;

	while (end < terms->len && terms->at[end].from.len >= start.len &&
	       memcmp(terms->at[end].from.data, start.data, start.len) == 0)
		end++;
	if (end == first)
		return (struct terms){ 0 };
	return (struct terms){ .at = terms->at + first, .len = end - first };
}
