#include "compare/masks.h"

#include "base/text.h"

#include <strings.h>

#define DELIMITERS " \t\"'`<>|([{=:,;"
#define NAME_MOST 255
/* How far around a path the bytes must be text for it to count as part of a string. */
#define SURROUNDINGS 256
/* Numbers do not spell a path of this many bytes by chance. */
#define UNMISTAKABLE_PATH 24
/* Where a compiler has peeled a loop over a string, the code points up to this many bytes into
 * it. */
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

/* The length of the printf conversion that `text` starts with, or 0. */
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

/* The end of the object that holds `at`, or of the gap between two. */
static size_t object_end(const struct text *t, size_t at)
{
	bool in_object;

	if (!t->landmarks)
		return t->bytes.old.len;
	return min_size(t->bytes.old.len,
			ranges_around(&t->landmarks->objects, t->offset + at, &in_object).to -
				t->offset);
}

struct range masks_from(const struct text *t, size_t from)
{
	bool is_name = t->form == TEXT_FILE_NAME || t->form == TEXT_HOST;
	size_t at = from, end = object_end(t, from);

	while (at < end) {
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

		if (suffix.len >= len &&
		    strncasecmp((const char *)suffix.data, suffixes[i], len) == 0 &&
		    (suffix.len == len || !is_alnum(suffix.data[len])))
			return true;
	}
	return false;
}

bool starts_source_name(struct span text)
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

/* Steps back over old bytes that equal a mask's, since masking them shows no change. */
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

/* The earliest place where the path can start whose masked folders end at folders.to. */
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
		/* Another object starts here, unless the linker let a string share this one's
		 * tail. */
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

bool lies_in_string(const struct text *t, struct range r)
{
	struct span old = t->bytes.old;
	struct range around = { .from = r.from - min_size(r.from, SURROUNDINGS),
				.to = min_size(old.len, r.to + SURROUNDINGS) };
	size_t end = r.to + span_find_byte(span_cut(old, r.to, around.to - r.to), 0);
	bool in_object = true;

	if (t->landmarks) {
		struct range object =
			ranges_around(&t->landmarks->objects, t->offset + r.from, &in_object);

		if (object.to < t->offset + r.to)
			return false;
		around.from = max_size(t->offset + around.from, object.from) - t->offset;
		around.to = min_size(t->offset + around.to, object.to) - t->offset;
	}
	if (!in_object) {
		size_t start = r.from;

		while (start > around.from && !has_landmark(t, start))
			start--;
		around = (struct range){ .from = start, .to = min_size(end, around.to) };
	}
	if (holds_only_strings(span_range(old, around)))
		return true;

	/* Release 0.1.0, whose masks keep the root, also masked a path inside a structure. */
	bool keeps_root = r.from && is_slash(old.data[r.from - 1]);
	return end - r.from >= UNMISTAKABLE_PATH && (!in_object || keeps_root);
}

struct range masked_folders(const struct text *t, struct range masks)
{
	struct range folders = { .from = masks.from, .to = folders_end(t, masks) };

	if (t->form == TEXT_FILE_NAME || folders.from == folders.to)
		return folders;
	folders.from = min_size(folders_start(t, folders), folders.to);
	if (t->form == TEXT_DATA && !lies_in_string(t, folders))
		folders.to = folders.from;
	return folders;
}

bool hides_a_path(const struct text *t, struct range masks)
{
	struct span old = span_range(t->bytes.old, masks);
	size_t first = before_unchanged(t, masks.from);
	struct span whole = span_cut(t->bytes.old, first, masks.to - first);
	bool starts_early = old.len > 1 && is_one_of(old.data[0], DELIMITERS) &&
			    starts_with_root(span_from(old, 1));

	return !starts_early && (span_has(whole, "/") || span_has(whole, "\\"));
}
