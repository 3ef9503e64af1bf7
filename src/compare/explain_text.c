#include "compare/explain_text.h"

#include "base/activity.h"
#include "base/text.h"
#include "compare/messages.h"

#define COMPILER_STRING "clang version"
#define LONGEST_MASKED_WORD KIB

/* The part of the masks that hides a compiler's name and version; it may be empty. */
static struct range masked_compiler(const struct text *t, struct range masks)
{
	masks.from += span_find(span_range(t->bytes.old, masks), span_of(COMPILER_STRING));
	return masks;
}

static void offer(struct checker *c, const struct text *t, struct range r, struct removal removal,
		  bool only_allowed)
{
	if (!only_allowed || rules_allow(c->rules, removal))
		explain(c, pair_range(t->bytes, r), removal);
}

/* With `only_allowed`, a mask that the options do not allow is left for another rule. */
static bool explain_masks(struct checker *c, const struct text *t, bool only_allowed)
{
	struct removal whole = t->form == TEXT_HOST ? t->removal : on_request(KIND_OTHER_PATH);
	struct text without_symbols = { .bytes = t->bytes, .form = t->form };

	for (size_t at = 0; (at = next_difference(t->bytes, at)) < t->bytes.old.len;) {
		struct range masks = masks_from(t, at);
		bool is_path = (t->form != TEXT_FILE_NAME || t->holds_other_text) &&
			       hides_a_path(t, masks);
		/* A path in doubt is masked on request, even past its symbol's end. */
		struct range unbounded =
			is_path && t->landmarks ? masks_from(&without_symbols, at) : masks;

		offer(c, t, masked_compiler(t, masks), by_default(KIND_COMPILER_ID), only_allowed);
		offer(c, t, masked_folders(t, masks), t->removal, only_allowed);
		if (is_path)
			offer(c, t, unbounded, whole, only_allowed);
		at = max_size(masks.to, at + 1);
		if (!activity_continue(c->err))
			return false;
	}
	return true;
}

bool explain_paths(struct checker *c, const struct text *text)
{
	return explain_masks(c, text, false);
}

static bool explain_redactions(struct checker *c, struct pair p)
{
	const struct patterns *patterns = &c->rules->patterns;

	if (!patterns_search(patterns, &c->matcher, &c->rules->limits,
			     (struct haystack){ .bytes = p.old }, &c->hits, c->err))
		return false;
	vec_each(hit, &c->hits)
		for (size_t at = hit->where.from; at < hit->where.to; at++)
			if (patterns->at[hit->pattern].redact &&
			    is_one_of(p.new.data[at], MASK_BYTES))
				explain(c, pair_cut(p, at, 1), by_default(KIND_MATCH));
	return true;
}

static bool is_word_byte(unsigned c)
{
	return is_alnum(c) || c == '_' || c == '$' || c >= 0x80;
}

/* Replay may open a file by its name, and a kernel may compute with a string that is no message. */
static void explain_word(struct checker *c, const struct text *t, struct range word)
{
	if (t->removal.on_request || (t->is_loaded && !lies_in_message(t, word)))
		explain(c, pair_range(t->bytes, word), on_request(KIND_NAME));
	else
		restore(pair_range(t->bytes, word));
}

/* The longest identifier of the map that the old bytes `r` start with. */
static size_t identifier_length(const struct checker *c, const struct text *t, struct range r)
{
	while (r.to > r.from && !map_alias_of(c->map, span_range(t->bytes.old, r)).len)
		r.to--;
	return r.to - r.from;
}

/* A SPIR-V module that cannot spell an alias masks the identifier. */
static void explain_masked_words(struct checker *c, const struct text *t)
{
	struct pair p = t->bytes;

	for (size_t at = 0; c->map && (at = next_difference(p, at)) < p.old.len; at++) {
		struct range masks = { .from = at, .to = at };

		/* Masking an x shows no change. */
		while (masks.from && at - masks.from < ALIAS_STEM &&
		       p.old.data[masks.from - 1] == MASK_BYTE)
			masks.from--;
		while (masks.to < p.old.len && masks.to - at < LONGEST_MASKED_WORD &&
		       is_word_byte(p.old.data[masks.to]) &&
		       is_one_of(p.new.data[masks.to], MASK_BYTES))
			masks.to++;
		while (masks.from < at && !identifier_length(c, t, masks))
			masks.from++;

		size_t len = identifier_length(c, t, masks);
		if (!len)
			at = max_size(masks.to, at + 1) - 1;
		else
			explain_word(c, t,
				     (struct range){ .from = masks.from, .to = masks.from + len });
	}
}

static void explain_renamed_words(struct checker *c, const struct text *t)
{
	if (t->form == TEXT_HOST && t->removal.on_request)
		return;
	for (size_t at = 0; c->map && (at = next_difference(t->bytes, at)) < t->bytes.old.len;) {
		struct range alias = alias_around(c, t->bytes, at);

		if (alias.to > at && (t->form != TEXT_DATA || lies_in_string(t, alias)))
			explain_word(c, t, alias);
		at = max_size(alias.to, at + 1);
	}
}

bool explain_text(struct checker *c, const struct text *text)
{
	explain_renamed_words(c, text);
	if (!explain_masks(c, text, true))
		return false;
	if (pair_equal(text->bytes))
		return true;
	if (!explain_redactions(c, text->bytes))
		return false;
	if (text->form != TEXT_HOST)
		explain_masked_words(c, text);
	/* The options allow none of the masks that are left. This pass lets the report name the
	 * option that would. */
	return explain_masks(c, text, false);
}

bool explain_string(struct checker *c, struct pair p)
{
	struct text text = { .bytes = p,
			     .form = TEXT_STRING,
			     .removal = by_default(KIND_SOURCE_PATH) };

	return explain_text(c, &text);
}

bool explain_file_name(struct checker *c, struct pair p, struct removal removal)
{
	return explain_text(
		c, &(struct text){ .bytes = p, .form = TEXT_FILE_NAME, .removal = removal });
}

bool explain_host_text(struct checker *c, struct pair p, struct removal removal)
{
	if (!explain_text(c, &(struct text){ .bytes = p, .form = TEXT_HOST, .removal = removal }))
		return false;
	explain_identifiers(c, p);
	return true;
}
