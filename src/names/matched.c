#include "names/matched.h"

#include "base/activity.h"
#include "base/name_search.h"
#include "base/terms.h"
#include "names/name_parts.h"

/* Beside the NAME_USE_BITs of a part. */
#define MATCHED (1u << 31)

struct selector {
	const struct policy *policy;
	struct name_selection *selection;
	struct matcher matcher;
	struct readable_name readable;
	struct terms long_cores; /* those that a record may hold cut short */
	struct error *err;
};

int shorter_first(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return x->len == y->len ? memcmp(x->data, y->data, x->len) : order_of(x->len, y->len);
}

static bool matches(struct selector *s, size_t pattern, struct span text, bool *matches_ret)
{
	return pattern_matches(&s->policy->renames, pattern, &s->matcher, &s->policy->rules.limits,
			       text, matches_ret, s->err);
}

static bool readable_matches(struct selector *s, size_t number, bool *matches_ret)
{
	const struct pattern *pattern = &s->policy->renames.at[number];
	struct span text = buf_span(&s->readable.text);

	*matches_ret = readable_name_may_fit(&s->readable, pattern);
	/* "All but falcon" would fit any of the name's other identifiers. */
	return *matches_ret ||
	       matches(s, number, pattern->only_looks ? span_string(text) : text, matches_ret);
}

/* Tries the patterns with these numbers. Demangling is slow, so it comes last. */
static bool core_matches(struct selector *s, struct range patterns, struct span core,
			 bool *matches_ret)
{
	bool ok = activity_continue(s->err);

	*matches_ret = false;
	for (size_t i = patterns.from; ok && !*matches_ret && i < patterns.to; i++)
		ok = matches(s, i, core, matches_ret);
	ok = ok && (*matches_ret || readable_name_set(&s->readable, word_first(core), s->err));
	for (size_t i = patterns.from; ok && !*matches_ret && i < patterns.to; i++)
		ok = readable_matches(s, i, matches_ret);
	return ok;
}

static bool add_core(struct selector *s, struct span core, unsigned uses, bool *matched_ret)
{
	if (!core_matches(s, (struct range){ .to = s->policy->renames.len }, core, matched_ret))
		return false;
	for (struct range part = { 0 }; core_next_part(core, &part);)
		if (!used_texts_add(&s->selection->parts, span_range(core, part),
				    *matched_ret ? uses | MATCHED : uses, s->err))
			return false;
	return true;
}

static bool list_long_cores(struct selector *s, const struct names *names)
{
	vec_each(core, &names->cores.table.keys)
		if (core->len > RECORD_NAME_CUT &&
		    !vec_push(&s->long_cores, s->err, (struct term){ .text = *core }))
			return false;
	return terms_finish(&s->long_cores, 0, s->err);
}

/* Several symbols may start alike; any will do, if it is always the same. */
static struct span cut_from(const struct selector *s, struct span record)
{
	struct term_run cores = terms_starting(&s->long_cores, record);
	struct span whole = cores.len ? cores.at->text : record;

	vec_each(core, &cores)
		if (core->text.len < whole.len)
			whole = core->text;
	return whole;
}

static bool add_record(struct selector *s, const struct names *names, struct span record)
{
	bool may_be_cut = record.len == RECORD_NAME_CUT &&
			  !table_has(&names->cores.table, symbol_core(record));
	struct span whole = may_be_cut ? cut_from(s, record) : record;
	struct span core = symbol_core(whole);
	bool matched;

	if (!add_core(s, core, NAME_USE_BIT(NAME_KERNEL), &matched))
		return false;
	if (matched && !table_has(&names->cores.table, core))
		s->selection->has_undefined_record = true;
	return vec_push(&s->selection->whole_records, s->err, whole);
}

/* What is undefined must go on naming something outside the capture. */
static bool is_chosen(unsigned uses)
{
	if (!(uses & MATCHED))
		return false;
	return uses & (NAME_USE_BIT(NAME_KERNEL) | NAME_USE_BIT(NAME_EXPORTED)) ||
	       !(uses & NAME_USE_BIT(NAME_IMPORTED));
}

static bool note_use(struct selector *s, size_t number, struct span core)
{
	const struct used_texts *parts = &s->selection->parts;
	struct pattern *pattern = &s->policy->renames.at[number];
	size_t first = table_find(&parts->table, word_first(core));
	bool matched = false;

	if (pattern->has_chosen || first == NOT_IN_TABLE || !is_chosen(parts->uses.at[first]))
		return true;
	if (!core_matches(s, (struct range){ number, number + 1 }, core, &matched))
		return false;
	if (matched)
		pattern->has_chosen = true;
	return true;
}

static bool note_uses(struct selector *s, const struct names *names)
{
	bool ok = true;

	for (size_t i = 0; i < s->policy->renames.len; i++) {
		vec_each(core, &names->cores.table.keys)
			ok = ok && note_use(s, i, *core);
		vec_each(record, &s->selection->whole_records)
			ok = ok && note_use(s, i, symbol_core(*record));
	}
	return ok;
}

bool names_select(const struct names *names, const struct policy *policy,
		  struct name_selection *selection_ret, struct error *err)
{
	struct selector s = { .policy = policy, .selection = selection_ret, .err = err };
	const struct used_texts *parts = &selection_ret->parts;
	bool ok = list_long_cores(&s, names), matched;

	for (size_t i = 0; ok && i < names->cores.uses.len; i++)
		ok = add_core(&s, names->cores.table.keys.at[i], names->cores.uses.at[i], &matched);
	vec_each(record, &names->records.table.keys)
		ok = ok && add_record(&s, names, *record);
	for (size_t i = 0; ok && i < parts->uses.len; i++)
		if (is_chosen(parts->uses.at[i]))
			ok = vec_push(&selection_ret->chosen, err, parts->table.keys.at[i]);
	vec_sort(&selection_ret->chosen, shorter_first);
	ok = ok && note_uses(&s, names);
	matcher_free(&s.matcher);
	readable_name_free(&s.readable);
	terms_free(&s.long_cores);
	return ok;
}

void name_selection_free(struct name_selection *selection)
{
	used_texts_free(&selection->parts);
	free(selection->chosen.at);
	free(selection->whole_records.at);
}
