#include "compare/explain.h"

#include "compare/masks.h"

#define COMPARED_AT_ONCE 64

size_t next_difference(struct pair p, size_t at)
{
	while (p.old.len - at >= COMPARED_AT_ONCE &&
	       memcmp(p.old.data + at, p.new.data + at, COMPARED_AT_ONCE) == 0)
		at += COMPARED_AT_ONCE;
	while (at < p.old.len && p.old.data[at] == p.new.data[at])
		at++;
	return at;
}

bool rules_allow(const struct rules *rules, struct removal removal)
{
	if (removal.on_request)
		return rules->remove & KIND_BIT(removal.kind);
	return !(rules->keep & KIND_BIT(removal.kind));
}

void checker_free(struct checker *c)
{
	codec_free(&c->codec);
	matcher_free(&c->matcher);
	table_free(&c->cut_pairs);
	free(c->hits.at);
}

void restore(struct pair p)
{
	spill_put(p.new, p.old);
}

void note_removal(struct checker *c, struct removal removal)
{
	if (rules_allow(c->rules, removal))
		return;
	if (removal.on_request)
		c->unrequested |= KIND_BIT(removal.kind);
	else
		c->kept |= KIND_BIT(removal.kind);
}

void explain(struct checker *c, struct pair p, struct removal removal)
{
	if (pair_equal(p))
		return;
	note_removal(c, removal);
	restore(p);
}

void explain_zeros(struct checker *c, struct pair p, struct removal removal)
{
	if (span_is_zero(mut_view(p.new)))
		explain(c, p, removal);
}

void explain_identifiers(struct checker *c, struct pair p)
{
	const struct needle *needle;

	for (size_t at = 0; (needle = needles_find(c->identifiers, p.old, &at));
	     at += needle->len) {
		struct pair copy = pair_cut(p, at, needle->len);

		if (span_is_zero(mut_view(copy.new)) || is_all_mask(mut_view(copy.new)))
			explain(c, copy, by_default(KIND_HARDWARE_ID));
	}
}

bool require_equal(struct checker *c, struct pair p, const char *what)
{
	if (p.old.len != p.new.len)
		return fail(c->err, ST_CORRUPT, "%s is %zu bytes, and was %zu", what, p.new.len,
			    p.old.len);
	if (pair_equal(p))
		return true;

	size_t at = next_difference(p, 0);
	bool is_masked = p.new.data[at] == MASK_BYTE &&is_text_byte(p.old.data[at]);
	return fail(c->err, ST_CORRUPT, "%s differs at byte %zu%s", what, at,
		    is_masked ? ": it is masked, but in no path and no hit of a --redact pattern"
			      : "");
}

bool require_options(struct checker *c, bool ok)
{
	if (ok && c->unrequested)
		ok = fail(c->err, ST_CORRUPT, "differs in a way that --remove %s would explain",
			  kind_table[__builtin_ctz(c->unrequested)].name);
	else if (ok && c->kept)
		ok = fail(c->err, ST_CORRUPT, "differs in a way that --keep %s rules out",
			  kind_table[__builtin_ctz(c->kept)].name);
	c->kept = c->unrequested = 0;
	return ok;
}
