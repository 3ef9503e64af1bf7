#include "names/matched.h"

#include "base/activity.h"
#include "base/demangle.h"
#include "names/name_parts.h"

/* Beside the USE_BITs of a part. */
#define MATCHED (1u << 31)

struct selector {
	const struct policy *policy;
	struct name_selection *selection;
	struct matcher matcher;
	struct buf demangled;
	struct error *err;
};

int shorter_first(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return x->len == y->len ? memcmp(x->data, y->data, x->len) : order_of(x->len, y->len);
}

static bool matches(struct selector *s, struct span text, bool *matches_ret)
{
	return patterns_match(&s->policy->renames, &s->matcher, &s->policy->rules.limits, text,
			      matches_ret, s->err);
}

static bool core_matches(struct selector *s, struct span core, bool *matches_ret)
{
	struct span first = word_first(core);

	if (!matches(s, core, matches_ret))
		return false;
	if (*matches_ret || !span_starts(first, "_Z"))
		return true;
	return demangle(first, &s->demangled, s->err) &&
	       matches(s, buf_span(&s->demangled), matches_ret);
}

static bool add_core(struct selector *s, struct span core, unsigned uses, bool *matched_ret)
{
	if (!activity_continue(s->err) || !core_matches(s, core, matched_ret))
		return false;
	for (struct range part = { 0 }; core_next_part(core, &part);)
		if (!used_texts_add(&s->selection->parts, span_range(core, part),
				    *matched_ret ? uses | MATCHED : uses, s->err))
			return false;
	return true;
}

/* Several symbols may start alike; any will do, if it is always the same. */
static struct span cut_from(const struct names *names, struct span record)
{
	struct span whole = record;

	vec_each(core, &names->cores.table.keys) {
		if (core->len <= record.len || !span_equal(span_cut(*core, 0, record.len), record))
			continue;
		if (whole.len == record.len || shorter_first(core, &whole) < 0)
			whole = *core;
	}
	return whole;
}

static bool add_record(struct selector *s, const struct names *names, struct span record)
{
	bool may_be_cut = record.len == RECORD_NAME_CUT &&
			  !table_has(&names->cores.table, symbol_core(record));
	struct span whole = may_be_cut ? cut_from(names, record) : record;
	struct span core = symbol_core(whole);
	bool matched;

	if (!add_core(s, core, USE_BIT(NAME_KERNEL), &matched))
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
	return uses & (USE_BIT(NAME_KERNEL) | USE_BIT(NAME_EXPORTED)) ||
	       !(uses & USE_BIT(NAME_IMPORTED));
}

bool names_select(const struct names *names, const struct policy *policy,
		  struct name_selection *selection_ret, struct error *err)
{
	struct selector s = { .policy = policy, .selection = selection_ret, .err = err };
	const struct used_texts *parts = &selection_ret->parts;
	bool ok = true, matched;

	for (size_t i = 0; ok && i < names->cores.uses.len; i++)
		ok = add_core(&s, names->cores.table.keys.at[i], names->cores.uses.at[i], &matched);
	for (size_t i = 0; ok && i < names->records.keys.len; i++)
		ok = add_record(&s, names, names->records.keys.at[i]);
	for (size_t i = 0; ok && i < parts->uses.len; i++)
		if (is_chosen(parts->uses.at[i]))
			ok = vec_push(&selection_ret->chosen, err, parts->table.keys.at[i]);
	vec_sort(&selection_ret->chosen, shorter_first);
	matcher_free(&s.matcher);
	buf_free(&s.demangled);
	return ok;
}

void name_selection_free(struct name_selection *selection)
{
	used_texts_free(&selection->parts);
	free(selection->chosen.at);
	free(selection->whole_records.at);
}
