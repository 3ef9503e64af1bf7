#include "compare/rules.h"

#include "base/text.h"
#include "code/constant.h"
#include "code/paths.h"

#define NAME_MOST 256

bool may_remove(const struct referee *r, enum kind kind)
{
	return !(r->rules->keep & KIND_BIT(kind));
}

bool asked_to_remove(const struct referee *r, enum kind kind)
{
	return r->rules->remove & KIND_BIT(kind);
}

void excuse(struct pair p)
{
	if (p.old.len)
		memcpy(p.new.data, p.old.data, p.old.len);
}

void excuse_zeros(const struct referee *r, struct pair p, enum kind kind)
{
	if (may_remove(r, kind) && span_is_zero(p.new))
		excuse(p);
}

void excuse_identifiers(const struct referee *r, struct pair p)
{
	const struct needle *needle;

	for (size_t at = 0;
	     may_remove(r, KIND_HARDWARE_ID) && (needle = needles_find(r->identifiers, p.old, &at));
	     at += needle->len) {
		struct pair copy = pair_cut(p, at, needle->len);

		if (span_is_zero(copy.new) || is_masked(copy.new))
			excuse(copy);
	}
}

static size_t next_difference(struct pair p, size_t at)
{
	while (p.old.len - at >= 64 && memcmp(p.old.data + at, p.new.data + at, 64) == 0)
		at += 64;
	while (at < p.old.len && p.old.data[at] == p.new.data[at])
		at++;
	return at;
}

/* Text that became a mask. SPIR-V may lack the usual one, and uses a separator or a dot. */
static bool became_mask(struct pair p, size_t at, enum text_kind text)
{
	return is_one_of(p.new.data[at], "x/\\.") &&
	       p.old.data[at] >= (text == TEXT_DATA ? ' ' : 1);
}

/* The end of the masks from `at` on, stepping over printf conversions that stayed, but for one
 * such as "%.c" that ends a source file's name. */
static size_t masks_end(struct pair p, size_t at, enum text_kind text)
{
	bool in_name = false; /* nothing has changed since a separator */

	for (size_t len; at < p.old.len; at += len) {
		len = max_size(conversion_length(span_from(p.new, at)), 1);

		struct pair step = pair_cut(p, at, len);
		if (len == 1 ? !became_mask(p, at, text)
			     : !pair_equal(step) || (in_name && has_source_suffix(step.old)))
			break;
		in_name = pair_equal(step) && (in_name || is_separator(step.old.data[0]));
	}
	return at;
}

static bool names_source(struct span after, struct span folders)
{
	after = span_string(span_cut(after, 0, min_size(after.len, NAME_MOST)));
	for (size_t len = 1; len <= after.len; len++)
		if ((len == after.len || !is_alnum(after.data[len])) &&
		    has_source_suffix(span_cut(after, 0, len)))
			return true;
	return span_has(folders, "/c++");
}

static void excuse_paths(const struct referee *r, struct pair p, enum text_kind text,
			 enum kind kind)
{
	for (size_t at = 0, done = 0, end; (at = next_difference(p, at)) < p.old.len;
	     at = max_size(end, at + 1)) {
		size_t last = end = masks_end(p, at, text);
		struct pair masks = pair_cut(p, at, end - at);

		while (last > at && !(is_separator(p.old.data[last - 1]) &&
				      p.new.data[last - 1] == p.old.data[last - 1]))
			last--;

		/* What was a mask or a conversion already shows no difference. */
		size_t start = at;
		while (start > done && !is_separator(p.old.data[start - 1]))
			start--;
		bool is_absolute = start > done && end - start > 2 &&
				   is_masked(span_cut(p.new, start, end - start));
		done = end;

		/* Excusing puts the old text back, so it comes after every look at the masks. */
		struct pair folders = pair_cut(p, at, last - at);
		if (may_remove(r, kind) &&
		    (text != TEXT_DATA || names_source(span_from(p.old, last), folders.old)))
			excuse(folders);
		if (is_absolute &&
		    (text == TEXT_HOST ? may_remove(r, kind) : asked_to_remove(r, KIND_OTHER_PATH)))
			excuse(masks);

		size_t compiler = span_find(masks.old, span_of("clang version"));
		if (may_remove(r, KIND_COMPILER_ID))
			excuse(pair_cut(masks, compiler, masks.old.len - compiler));
	}
}

static bool excuse_redactions(struct referee *r, struct pair p)
{
	vec_each(pattern, &r->rules->patterns) {
		for (struct range hit = { 0, 0 }; pattern->redact && hit.to < p.old.len;) {
			if (!pattern_find(pattern, &r->work.matcher, &r->rules->limits, p.old,
					  hit.to, 0, &hit, r->err))
				return false;
			for (size_t at = hit.from; at < hit.to; at++)
				if (is_one_of(p.new.data[at], "x/\\."))
					p.new.data[at] = p.old.data[at];
		}
	}
	return true;
}

bool excuse_text(struct referee *r, struct pair p, enum text_kind text, enum kind kind)
{
	if (pair_equal(p))
		return true;
	excuse_paths(r, p, text, kind);
	return !may_remove(r, KIND_MATCH) || excuse_redactions(r, p);
}

/* A checksum's digits become zeros, and what stands before them stays. */
static bool only_masks_differ(struct pair p)
{
	for (size_t i = 0; i < p.old.len; i++)
		if (p.new.data[i] != p.old.data[i] && p.new.data[i] != MASK && p.new.data[i] != '0')
			return false;
	return true;
}

bool excuse_debug_string(struct referee *r, struct pair p, enum kind kind)
{
	if (may_remove(r, kind) && ((debug_string_is_masked(p.new) && only_masks_differ(p)) ||
				    debug_name_is_masked(p.new)))
		excuse(p);
	return excuse_text(r, p, TEXT_DATA, KIND_SOURCE_PATH);
}

bool settle(struct referee *r, struct pair p, const char *what)
{
	if (p.old.len != p.new.len)
		return fail(r->err, ST_CORRUPT, "%s is %zu bytes, and was %zu", what, p.new.len,
			    p.old.len);

	size_t at = next_difference(p, 0);
	return at == p.old.len || fail(r->err, ST_CORRUPT, "%s differs at byte %zu", what, at);
}
