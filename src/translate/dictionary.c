#include "translate/dictionary.h"

#include "base/activity.h"
#include "names/name_parts.h"

static bool add(const struct dictionary *d, struct terms *terms, struct span real,
		struct span alias, struct error *err)
{
	return vec_push(terms, err,
			(struct term){ .text = d->outgoing ? real : alias,
				       .other = d->outgoing ? alias : real });
}

void reverse_copy(struct span text, uint8_t *copy_ret)
{
	for (size_t i = 0; i < text.len; i++)
		copy_ret[i] = text.data[text.len - 1 - i];
}

static bool add_identifier(struct dictionary *d, struct span real, struct span alias,
			   struct error *err)
{
	if (!add(d, &d->names, real, alias, err))
		return false;
	if (real.len < SHORTEST_PIECE)
		return true;
	if (!add(d, &d->identifiers, real, alias, err))
		return false;
	if (!d->outgoing)
		return true;

	uint8_t *copy = (uint8_t *)arena_copy(&d->text, real, err);
	if (!copy)
		return false;
	reverse_copy(real, copy);
	return add(d, &d->backwards, (struct span){ .data = copy, .len = real.len }, alias, err);
}

static bool add_kernel(struct dictionary *d, struct span kernel, struct ranges *identifiers,
		       struct error *err)
{
	struct mut_span renamed = { .data = (uint8_t *)arena_copy(&d->text, kernel, err),
				    .len = kernel.len };

	if (!renamed.data || !part_identifiers(kernel, identifiers, err))
		return false;
	vec_each(r, identifiers)
		mut_put(mut_range(renamed, *r), map_alias_of(d->map, span_range(kernel, *r)));
	return add(d, &d->names, kernel, mut_view(renamed), err);
}

bool dictionary_open(const struct map *map, bool outgoing, struct dictionary *dictionary_ret,
		     struct error *err)
{
	struct dictionary *d = dictionary_ret;
	struct ranges identifiers = { 0 };
	bool ok = true;

	*d = (struct dictionary){ .map = map, .outgoing = outgoing };
	for (size_t i = 0; ok && i < map->aliases.keys.len; i++)
		ok = add_identifier(d, map->identifiers.keys.at[i], map->aliases.keys.at[i], err);
	vec_each(kernel, &map->kernels.keys)
		ok = ok && activity_continue(err) && add_kernel(d, *kernel, &identifiers, err);
	vec_each(pair, &map->files.keys)
		ok = ok && add(d, &d->hashes, span_from(*pair, MAP_HASH_DIGITS),
			       span_cut(*pair, 0, MAP_HASH_DIGITS), err);
	free(identifiers.at);
	return ok && terms_finish(&d->identifiers, SHORTEST_PIECE, err) &&
	       terms_finish(&d->backwards, 0, err) && terms_finish(&d->names, 0, err) &&
	       terms_finish(&d->hashes, 0, err);
}

void dictionary_free(struct dictionary *d)
{
	terms_free(&d->identifiers);
	terms_free(&d->backwards);
	terms_free(&d->names);
	terms_free(&d->hashes);
	arena_free(&d->text);
}

struct span dictionary_find(const struct dictionary *d, struct span identifier)
{
	return (d->outgoing ? map_alias_of : map_identifier_of)(d->map, identifier);
}
