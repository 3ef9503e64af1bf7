#include "names/assign.h"

#include "base/activity.h"
#include "names/alias.h"
#include "names/name_parts.h"

/* The replayer prints a name of up to this many bytes whole. */
#define NEVER_SHORTENED 40
/* Until this attempt, no alias is a word that the job or the map has as a real identifier. */
#define UNMISTAKABLE_ATTEMPTS 1000

struct assigner {
	const struct names *names;
	const struct name_selection *selection;
	const struct rules *rules;
	struct map *map;
	struct aliases *aliases;
	struct table parts;       /* those that get an alias */
	struct table identifiers; /* of those, and of their arguments */
	struct table hosts;       /* identifiers whose end is also the start of another name */
	struct ranges ranges;
	struct buf alias, rendered;
	struct matcher matcher;
	struct error *err;
};

static bool cannot_rename(const struct assigner *a, struct span name, const char *why)
{
	if (a->rules->want_values)
		return fail(a->err, ST_REFUSED, "cannot rename %.*s: %s",
			    (int)min_size(name.len, 200), (const char *)name.data, why);
	return fail(a->err, ST_REFUSED, "cannot rename a name of %s (--show-values shows it): %s",
		    label_of(name.len, "byte", "bytes").text, why);
}

enum likeness {
	PART_IS_REAL,
	PART_STAYS,        /* it has no identifiers, or they are aliases beyond doubt */
	PART_MAY_BE_ALIAS, /* they are aliases, but so short that it could be chance */
};

static bool judge_part(struct assigner *a, struct span part, enum likeness *likeness_ret)
{
	size_t letters = 0;

	if (!activity_continue(a->err) || !part_identifiers(part, &a->ranges, a->err))
		return false;
	*likeness_ret = PART_IS_REAL;
	vec_each(r, &a->ranges) {
		if (!table_has(&a->map->aliases, span_range(part, *r)))
			return true;
		letters += r->to - r->from;
	}
	*likeness_ret = letters && letters < SHORTEST_WORD + 1 ? PART_MAY_BE_ALIAS : PART_STAYS;
	return true;
}

static bool gather_parts_like(struct assigner *a, enum likeness wanted)
{
	vec_each(part, &a->selection->chosen) {
		enum likeness likeness;

		if (!judge_part(a, *part, &likeness))
			return false;
		if (likeness != wanted)
			continue;
		if (!table_insert(&a->parts, *part, a->err))
			return false;
		vec_each(r, &a->ranges) {
			struct span identifier = span_range(*part, *r);
			bool hosts = r->to == part->len && table_has(&a->names->hosts, *part);

			if (!table_insert(&a->identifiers, identifier, a->err))
				return false;
			if (hosts && !table_insert(&a->hosts, identifier, a->err))
				return false;
		}
	}
	return true;
}

/* A scrubbed capture has only aliases. So beside real names, a doubtful one is real too. */
static bool gather(struct assigner *a)
{
	if (!gather_parts_like(a, PART_IS_REAL))
		return false;
	if (a->parts.keys.len && !gather_parts_like(a, PART_MAY_BE_ALIAS))
		return false;
	vec_each(key, &a->names->arguments.keys) {
		struct span kernel = span_string(*key), word = span_from(*key, kernel.len + 1);

		if (table_has(&a->parts, kernel) && alias_is_possible(word) &&
		    !table_insert(&a->identifiers, word, a->err))
			return false;
	}
	return true;
}

/* Leaves the part's new text in a->rendered. Its identifiers must have their aliases. */
static bool render(struct assigner *a, struct span part)
{
	a->rendered.len = 0;
	if (!buf_append(&a->rendered, part, a->err))
		return false;
	if (!table_has(&a->parts, part))
		return true;
	if (!part_identifiers(part, &a->ranges, a->err))
		return false;
	vec_each(r, &a->ranges) {
		struct span alias = map_alias_of(a->map, span_range(part, *r));

		memcpy(a->rendered.data + r->from, alias.data, alias.len);
	}
	return true;
}

/* If "gemm" is stored as the end of "fused_gemm", then the alias of the one must be the end of the
 * other's. Shorter identifiers get theirs first. */
static bool shared_ending(struct assigner *a, struct span identifier, struct span *ending_ret)
{
	*ending_ret = (struct span){ 0 };
	if (!table_has(&a->hosts, identifier) && !table_has(&a->names->tails, identifier))
		return true;
	for (size_t from = 1; from < identifier.len; from++) {
		if (!table_has(&a->names->tails, span_from(identifier, from)))
			continue;
		if (!render(a, span_from(identifier, from)))
			return false;
		*ending_ret = buf_span(&a->rendered);
		break;
	}
	return true;
}

static bool is_free(const struct assigner *a, struct span alias, uint32_t attempt)
{
	if (map_find_stem(a->map, alias) != NOT_IN_TABLE ||
	    table_has(&a->selection->parts.table, alias))
		return false;
	if (word_is_reserved(alias))
		return false;
	/* Letters run out, but one that is not a whole name is never met alone. */
	if (alias.len < SHORTEST_WORD && attempt >= UNMISTAKABLE_ATTEMPTS)
		return true;
	return !table_has(&a->identifiers, alias) && !table_has(&a->map->identifiers, alias);
}

static bool choose(struct assigner *a, struct span identifier)
{
	struct span ending;

	if (!shared_ending(a, identifier, &ending) || !buf_reset(&a->alias, identifier.len, a->err))
		return false;
	for (uint32_t attempt = 0; attempt < alias_attempts(identifier.len); attempt++) {
		struct span alias = buf_span(&a->alias);
		bool denied = false;

		if (!activity_continue(a->err) || !alias_candidate(a->map->key, identifier, ending,
								   attempt, a->alias.data, a->err))
			return false;
		if (!alias_suits(identifier, alias) || !is_free(a, alias, attempt))
			continue;
		if (attempt < ALIAS_SHAPELY_ATTEMPTS &&
		    !patterns_match(&a->rules->patterns, &a->matcher, &a->rules->limits, alias,
				    &denied, a->err))
			return false;
		if (!denied)
			return map_add_alias(a->map, identifier, alias, a->err);
	}
	return cannot_rename(a, identifier,
			     "every alias of that length is taken; let --rename match fewer "
			     "short names, or start a new map");
}

#define TAKEN "the map's alias for it is another name in this capture; start a new map"

static bool assign_identifier(struct assigner *a, struct span identifier)
{
	if (!table_has(&a->map->identifiers, identifier) && !choose(a, identifier))
		return false;

	struct span alias = map_alias_of(a->map, identifier);
	if (alias.len >= SHORTEST_WORD && table_has(&a->identifiers, alias))
		return cannot_rename(a, identifier, TAKEN);
	if (!alias_suits(identifier, alias))
		return cannot_rename(a, identifier, "the map's alias for it would change replay");
	return replacements_add(&a->aliases->identifiers, identifier, alias, a->err);
}

static bool assign_identifiers(struct assigner *a)
{
	VEC(struct span) sorted = { 0 };
	bool ok = true;

	vec_each(identifier, &a->identifiers.keys)
		ok = ok && vec_push(&sorted, a->err, *identifier);
	vec_sort(&sorted, shorter_first);
	vec_each(identifier, &sorted)
		ok = ok && assign_identifier(a, *identifier);
	free(sorted.at);
	return ok;
}

static bool assign_part(struct assigner *a, struct span part)
{
	const struct used_texts *all = &a->selection->parts;
	bool is_kernel = all->uses.at[table_find(&all->table, part)] & USE_BIT(NAME_KERNEL);

	if (!activity_continue(a->err) || !render(a, part))
		return false;
	if (table_has(&all->table, buf_span(&a->rendered)))
		return cannot_rename(a, part, TAKEN);
	if (is_kernel && part.len > NEVER_SHORTENED && !table_has(&a->identifiers, part) &&
	    !table_insert(&a->map->kernels, part, a->err))
		return false;
	return replacements_add(&a->aliases->parts, part, buf_span(&a->rendered), a->err);
}

static bool assign_record(struct assigner *a, struct span record, struct span whole)
{
	a->rendered.len = 0;
	if (!buf_append(&a->rendered, whole, a->err))
		return false;
	aliases_apply_to_core(a->aliases,
			      mut_part(buf_mut(&a->rendered), symbol_core(buf_span(&a->rendered))));

	struct span alias = span_cut(buf_span(&a->rendered), 0, record.len);
	if (span_equal(alias, record))
		return true;
	return replacements_add(&a->aliases->records, record, alias, a->err);
}

bool aliases_assign(const struct names *names, const struct name_selection *selection,
		    const struct rules *rules, struct map *map, struct aliases *aliases_ret,
		    struct error *err)
{
	struct assigner a = { .names = names,
			      .selection = selection,
			      .rules = rules,
			      .map = map,
			      .aliases = aliases_ret,
			      .err = err };
	bool ok = gather(&a) && assign_identifiers(&a);

	vec_each(part, &a.parts.keys)
		ok = ok && assign_part(&a, *part);
	for (size_t i = 0; ok && i < names->records.keys.len; i++)
		ok = assign_record(&a, names->records.keys.at[i], selection->whole_records.at[i]);
	table_free(&a.parts);
	table_free(&a.identifiers);
	table_free(&a.hosts);
	free(a.ranges.at);
	buf_free(&a.alias);
	buf_free(&a.rendered);
	matcher_free(&a.matcher);
	return ok;
}
