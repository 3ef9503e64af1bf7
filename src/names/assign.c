#include "names/assign.h"

#include "base/activity.h"
#include "detect/renamed.h"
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
	const struct patterns *renames;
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
		if (!map_identifier_of(a->map, span_range(part, *r)).len)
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

/* A capture that was renamed before holds only aliases. So if there are real names, a short name
 * that merely equals an alias is taken as real too. */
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
	if (map_has_stem(a->map, alias) || table_has(&a->selection->parts.table, alias))
		return false;
	if (word_is_reserved(alias))
		return false;
	/* When short aliases run out, one may equal a part of another name: only whole names are
	 * looked up. */
	if (alias.len < SHORTEST_WORD && attempt >= UNMISTAKABLE_ATTEMPTS)
		return true;
	return !table_has(&a->identifiers, alias) && !map_alias_of(a->map, alias).len;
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
	if (!map_alias_of(a->map, identifier).len && !choose(a, identifier))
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
	bool is_kernel = all->uses.at[table_find(&all->table, part)] & NAME_USE_BIT(NAME_KERNEL);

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

static bool recall(struct assigner *a, struct span alias)
{
	struct span identifier = map_identifier_of(a->map, alias);

	return identifier.len <= SHORTEST_WORD ||
	       replacements_add(&a->aliases->identifiers, identifier, alias, a->err);
}

/* `check` of a result must find the identifiers that the scrub found, though no name has them. */
static bool recall_identifiers(struct assigner *a)
{
	vec_each(part, &a->selection->parts.table.keys) {
		if (table_has(&a->parts, *part))
			continue;
		if (!activity_continue(a->err) || !part_identifiers(*part, &a->ranges, a->err))
			return false;
		vec_each(r, &a->ranges)
			if (!recall(a, span_range(*part, *r)))
				return false;
	}
	vec_each(key, &a->names->arguments.keys)
		if (!recall(a, span_from(*key, span_string(*key).len + 1)))
			return false;
	return true;
}

/* Only an identifier is tried with the patterns. A mangled name can be the start of another. */
static bool add_terms(struct assigner *a, const struct replacements *set, bool are_identifiers)
{
	for (size_t i = 0; i < set->to.len; i++) {
		struct term term = { .text = set->from.keys.at[i], .other = set->to.at[i] };
		bool matches = false;

		if (term.text.len < UNMISTAKABLE_NAME ||
		    (!are_identifiers && table_has(&a->identifiers, term.text)))
			continue;
		if (are_identifiers && !patterns_match(a->renames, &a->matcher, &a->rules->limits,
						       term.text, &matches, a->err))
			return false;
		term.tag = matches ? RENAMED_BY_PATTERN : RENAMED_INCIDENTALLY;
		if (!vec_push(&a->aliases->renamed, a->err, term))
			return false;
	}
	return true;
}

bool aliases_assign(const struct names *names, const struct name_selection *selection,
		    const struct policy *policy, struct map *map, struct aliases *aliases_ret,
		    struct error *err)
{
	struct assigner a = { .names = names,
			      .selection = selection,
			      .rules = &policy->rules,
			      .renames = &policy->renames,
			      .map = map,
			      .aliases = aliases_ret,
			      .err = err };
	bool ok = gather(&a) && assign_identifiers(&a);

	vec_each(part, &a.parts.keys)
		ok = ok && assign_part(&a, *part);
	for (size_t i = 0; ok && i < names->records.uses.len; i++)
		ok = assign_record(&a, names->records.table.keys.at[i],
				   selection->whole_records.at[i]);
	aliases_ret->identifiers_of_parts = aliases_ret->identifiers.to.len;
	ok = ok && recall_identifiers(&a) && add_terms(&a, &aliases_ret->identifiers, true) &&
	     add_terms(&a, &aliases_ret->parts, false) &&
	     terms_finish(&aliases_ret->renamed, UNMISTAKABLE_NAME, err);
	table_free(&a.parts);
	table_free(&a.identifiers);
	table_free(&a.hosts);
	free(a.ranges.at);
	buf_free(&a.alias);
	buf_free(&a.rendered);
	matcher_free(&a.matcher);
	return ok;
}
