#include "compare/masks.h"

#include "base/activity.h"
#include "base/text.h"
#include "compare/aliases.h"

#include <strings.h>

/* A SPIR-V module may lack a constant for the usual mask, and then uses one of the others. */
#define MASK_BYTES "x/\\."
#define DELIMITERS " \t\"'`<>|([{=:,;"
#define COMPILER_STRING "clang version"
#define NAME_MOST 255
/* How far around a path the bytes must be text for it to count as part of a string. */
#define SURROUNDINGS 256
/* Numbers do not spell this much of a path. */
#define UNMISTAKABLE_PATH 24
/* A loop over a string may start with its second or third byte. */
#define PEELED_BYTES 2

bool is_text_byte(unsigned c)
{
	return (c >= ' ' && c != 0x7f) || is_one_of(c, "\a\b\t\n\v\f\r\033");
}

bool is_all_mask(struct span text)
{
	for (size_t i = 0; i < text.len; i++)
		if (text.data[i] != MASK_BYTE)
			return false;
	return true;
}

static bool is_slash(unsigned c)
{
	return c == '/' || c == '\\';
}

static size_t skip_any(struct span text, size_t at, const char *set, size_t most)
{
	while (most-- && at < text.len && is_one_of(text.data[at], set))
		at++;
	return at;
}

/* Of the printf conversion that `text` starts with, or 0. */
static size_t conversion_size(struct span text)
{
	if (text.data[0] != '%')
		return 0;
	if (span_starts(text, "%%"))
		return 2;

	size_t width = skip_any(text, 1, "-+ #0", SIZE_MAX);
	size_t letter =
		skip_any(text, skip_any(text, width, "0123456789.*", SIZE_MAX), "hlLjzt", 2);
	return skip_any(text, letter, "diouxXfFeEgGaAcspn", 1) > letter ? letter + 1 : 0;
}

/* The masks that begin with the changed byte at `from`, with the conversions that they spare. */
static struct range masks_from(const struct text *t, size_t from)
{
	bool is_name = t->form == TEXT_FILE_NAME || t->form == TEXT_HOST;
	size_t at = from;

	while (at < t->bytes.old.len) {
		size_t kept = conversion_size(span_from(t->bytes.old, at));
		unsigned was = t->bytes.old.data[at];
		bool may_change = is_name ? was != 0 : !kept && was >= ' ' && is_text_byte(was);

		if (kept && pair_equal(pair_cut(t->bytes, at, kept)))
			at += kept;
		else if (may_change && is_one_of(t->bytes.new.data[at], MASK_BYTES))
			at++;
		else
			break;
	}
	return (struct range){ .from = from, .to = at };
}

static bool is_source_suffix(struct span suffix)
{
	static const char *const suffixes[] = {
		"c",   "c++", "cc",  "cl", "cpp",  "cppm", "cu",  "cuh", "cxx", "def", "f",   "f03",
		"f08", "f90", "f95", "h",  "h++",  "hh",   "hip", "hpp", "hxx", "inc", "inl", "ipp",
		"ixx", "jl",  "ll",  "py", "mlir", "rs",   "s",   "tcc", "tpp", "txx",
	};

	for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
		size_t len = strlen(suffixes[i]);

		if (suffix.len >= len && strncasecmp((char *)suffix.data, suffixes[i], len) == 0 &&
		    (suffix.len == len || !is_alnum(suffix.data[len])))
			return true;
	}
	return false;
}

static bool starts_source_name(struct span text)
{
	for (size_t at = 1; at < min_size(text.len, NAME_MOST) && text.data[0] != '/'; at++) {
		if (text.data[at] == '/' || !is_text_byte(text.data[at]))
			break;
		if (text.data[at] == '.' && is_source_suffix(span_from(text, at + 1)))
			return true;
	}
	return false;
}

/* The standard headers and hiprtc's programs have names without a suffix. */
static bool holds_only_sources(struct span folders)
{
	return span_has(folders, "/c++") || span_has(folders, "\\c++") ||
	       span_has(folders, "comgr-");
}

/* The last separator among the masks that a file's name follows, or masks.from. */
static size_t folders_end(const struct text *t, struct range masks)
{
	struct span old = t->bytes.old;
	bool any_name = t->form == TEXT_FILE_NAME || holds_only_sources(span_range(old, masks));

	for (size_t at = masks.to; at-- > masks.from;)
		if (is_slash(old.data[at]) &&
		    (any_name || starts_source_name(span_from(old, at + 1))))
			return at;
	return masks.from;
}

static bool starts_with_root(struct span text)
{
	if (text.len > 2 && is_letter(text.data[0]) && text.data[1] == ':')
		return is_slash(text.data[2]);
	return is_slash(text.data[0]) || span_starts(text, "~/");
}

static bool has_landmark(const struct text *t, size_t at)
{
	struct range byte = { .from = t->offset + at, .to = t->offset + at + 1 };

	return !at || (t->landmarks && ranges_overlap(&t->landmarks->starts, byte));
}

/* Steps back over what was like a mask already, and so shows no change. */
static size_t before_unchanged(const struct text *t, size_t at)
{
	size_t floor = at - min_size(at, NAME_MOST);

	while (at > floor && !has_landmark(t, at) &&
	       is_one_of(t->bytes.old.data[at - 1], MASK_BYTES))
		at--;
	return at;
}

/* An escape or a conversion may stand right before a path, as in "\n", "\72" and "%s". */
static bool starts_word(const struct text *t, size_t at)
{
	size_t len = min_size(at, strlen("%-10.10s"));
	struct span before = span_cut(t->bytes.old, at - len, len);

	return has_landmark(t, at) || !is_alnum(t->bytes.old.data[at - 1]) ||
	       span_has(before, "%") || span_has(before, "\\") || span_has(before, "\033");
}

/* Where the path starts, at the earliest, whose masked folders end at folders.to. */
static size_t folders_start(const struct text *t, struct range folders)
{
	struct span old = t->bytes.old;
	size_t first = before_unchanged(t, folders.from), start = first;

	if (starts_with_root(span_from(old, first)))
		return folders.from;
	if (!has_landmark(t, first) && is_one_of(old.data[first], DELIMITERS))
		start++;
	while (start < folders.to && !starts_word(t, start) && !is_slash(old.data[start]))
		start++;
	for (size_t at = start + 1; at < folders.to; at++) {
		unsigned before = old.data[at - 1];

		if (is_one_of(before, DELIMITERS) && starts_with_root(span_from(old, at)))
			return at;
		/* Something else starts here, unless the linker let a string share this one's end.
		 */
		if (at > first + PEELED_BYTES && has_landmark(t, at) && !is_slash(before))
			return at;
	}
	return max_size(start, folders.from);
}

static bool holds_only_strings(struct span bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		if (bytes.data[i] && !is_text_byte(bytes.data[i]))
			return false;
	return true;
}

static bool lies_in_string(const struct text *t, struct range folders)
{
	struct span old = t->bytes.old;
	struct range around = { .from = folders.from - min_size(folders.from, SURROUNDINGS),
				.to = min_size(old.len, folders.to + SURROUNDINGS) };
	size_t end =
		folders.to + span_find_byte(span_cut(old, folders.to, around.to - folders.to), 0);
	bool in_object = true;

	if (t->landmarks) {
		struct range object =
			ranges_around(&t->landmarks->objects, t->offset + folders.from, &in_object);

		if (object.to < t->offset + folders.to)
			return false;
		around.from = max_size(t->offset + around.from, object.from) - t->offset;
		around.to = min_size(t->offset + around.to, object.to) - t->offset;
	}
	if (!in_object) {
		size_t start = folders.from;

		while (start > around.from && !has_landmark(t, start))
			start--;
		around = (struct range){ .from = start, .to = min_size(end, around.to) };
	}
	if (holds_only_strings(span_range(old, around)))
		return true;

	/* Release 0.1.0, whose masks keep the root, also masked a path inside a structure. */
	bool keeps_root = folders.from && is_slash(old.data[folders.from - 1]);
	return end - folders.from >= UNMISTAKABLE_PATH && (!in_object || keeps_root);
}

/* The part of the masks that hides the folders of a source file; it may be empty. */
static struct range masked_folders(const struct text *t, struct range masks)
{
	struct range folders = { .from = masks.from, .to = folders_end(t, masks) };

	if (t->form == TEXT_FILE_NAME || folders.from == folders.to)
		return folders;
	folders.from = min_size(folders_start(t, folders), folders.to);
	if (t->form == TEXT_DATA && !lies_in_string(t, folders))
		folders.to = folders.from;
	return folders;
}

/* The length without the bytes at the end that did not change. */
static size_t trim_unchanged(struct pair p)
{
	size_t len = p.old.len;

	while (len && p.old.data[len - 1] == p.new.data[len - 1])
		len--;
	return len;
}

static bool hides_a_path(const struct text *t, struct range masks)
{
	struct span old = span_range(t->bytes.old, masks);
	size_t first = before_unchanged(t, masks.from);
	struct span whole = span_cut(t->bytes.old, first, masks.to - first);
	bool starts_early = old.len > 1 && is_one_of(old.data[0], DELIMITERS) &&
			    starts_with_root(span_from(old, 1));

	if (t->landmarks) {
		bool in_object;
		size_t end =
			ranges_around(&t->landmarks->objects, t->offset + masks.from, &in_object)
				.to;

		if (end < t->offset + masks.from + trim_unchanged(pair_range(t->bytes, masks)))
			return false;
	}
	return !starts_early && (span_has(whole, "/") || span_has(whole, "\\"));
}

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

static bool explain_masks(struct checker *c, const struct text *t, bool only_allowed)
{
	struct removal whole = t->form == TEXT_HOST ? t->removal : on_request(KIND_OTHER_PATH);

	for (size_t at = 0; (at = next_difference(t->bytes, at)) < t->bytes.old.len;) {
		struct range masks = masks_from(t, at);
		bool is_path = t->form != TEXT_FILE_NAME && hides_a_path(t, masks);

		offer(c, t, masked_compiler(t, masks), by_default(KIND_COMPILER_ID), only_allowed);
		offer(c, t, masked_folders(t, masks), t->removal, only_allowed);
		if (is_path)
			offer(c, t, masks, whole, only_allowed);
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
	return is_alnum(c) || c == '_' || c == '$';
}

/* A SPIR-V module that cannot spell an alias masks the identifier. */
static void explain_masked_words(struct checker *c, struct pair p)
{
	for (size_t at = 0, end; c->map && at < p.old.len; at = end + 1) {
		bool is_masked = true;

		for (end = at; end < p.old.len && is_word_byte(p.old.data[end]); end++)
			is_masked &= is_one_of(p.new.data[end], MASK_BYTES);
		if (is_masked && map_alias_of(c->map, span_cut(p.old, at, end - at)).len)
			restore(pair_cut(p, at, end - at));
	}
}

static void explain_renamed_words(struct checker *c, const struct text *t)
{
	for (size_t at = 0; c->map && (at = next_difference(t->bytes, at)) < t->bytes.old.len;) {
		struct range alias = alias_around(c, t->bytes, at);

		if (alias.to > at && (t->form != TEXT_DATA || lies_in_string(t, alias)))
			restore(pair_range(t->bytes, alias));
		at = max_size(alias.to, at + 1);
	}
}

bool explain_text(struct checker *c, const struct text *text)
{
	if (text->form != TEXT_HOST)
		explain_renamed_words(c, text);
	if (!explain_masks(c, text, true))
		return false;
	if (pair_equal(text->bytes))
		return true;
	if (!explain_redactions(c, text->bytes))
		return false;
	if (text->form != TEXT_HOST)
		explain_masked_words(c, text->bytes);
	/* This only finds the option that is lacking. */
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
	return explain_text(c, &(struct text){ .bytes = p, .form = TEXT_HOST, .removal = removal });
}
