/* Where the words of a message end, and a path starts. */

#include "base/text.h"
#include "detect/path_syntax.h"

#define LONGEST_ESCAPE 16
#define NONE SIZE_MAX

/* In a message, a relative path starts after one of these. */
static const char *const lead_ins[] = {
	" at ",   " in ",    " from ",  " of ",    " see ",   "file ", "File ", "error ", "Error ",
	"ERROR ", "failed ", "Failed ", "FAILED ", "assert ", "! ",    ". ",    " - ",
};

/* A root may follow one of these. The first two are a line break and a colon, as printf metadata
 * spells them. */
static const char *const root_lead_ins[] = { "\\n", "\\72", " -I", " -L", "file://", "file:///" };

static bool is_hard_stop(unsigned c)
{
	return c < 0x20 || is_one_of(c, "\"<>|*?`");
}

/* Whether the text ends with a terminal's code for a colour. */
static bool ends_with_escape(struct span text)
{
	if (!span_ends(text, "m"))
		return false;

	size_t at = text.len - 1;
	while (at && text.len - at < LONGEST_ESCAPE && is_one_of(text.data[at - 1], "0123456789;"))
		at--;
	return span_ends(span_cut(text, 0, at), "\x1b[");
}

static bool root_may_follow(struct span before)
{
	if (!before.len || ends_with_escape(before))
		return true;
	for (size_t i = 0; i < COUNT_OF(root_lead_ins); i++)
		if (span_ends(before, root_lead_ins[i]))
			return true;

	const uint8_t *end = before.data + before.len;
	if (end[-1] == ':') /* but not after a drive's letter */
		return before.len < 2 || !is_letter(end[-2]) ||
		       (before.len > 2 && is_alnum(end[-3]));
	return is_hard_stop(end[-1]) || is_one_of(end[-1], " ([{=',;");
}

bool root_starts(struct span text, size_t at)
{
	size_t root = path_root(span_from(text, at));

	return root && at + root < text.len && text.data[at + root] != ' ' &&
	       root_may_follow(span_cut(text, 0, at));
}

static bool follows_lead_in(struct span before)
{
	for (size_t i = 0; i < COUNT_OF(lead_ins); i++)
		if (span_ends(before, lead_ins[i]) ||
		    (lead_ins[i][0] == ' ' && span_is(before, lead_ins[i] + 1)))
			return true;
	return false;
}

/* `folders` may start with the words of a message. Returns where those seem to end. */
static size_t relative_start(struct span folders)
{
	size_t at = folders.len, open = 0;

	for (; at; at--) {
		struct span before = span_cut(folders, 0, at);
		unsigned c = folders.data[at - 1];

		if (is_one_of(c, ":=,;") || (is_one_of(c, "([") && !open--) ||
		    (c == ' ' && follows_lead_in(before)))
			break;
		open += is_one_of(c, ")]");
	}
	while (at < folders.len && is_one_of(folders.data[at], " '"))
		at++;
	return at;
}

/* Whether a mask starts at `at`, where a root could. Masking a path overwrites its root too. */
static bool is_masked_root(struct span text, size_t at, size_t separator)
{
	return text.data[at] == MASK && separator - at >= 2 &&
	       root_may_follow(span_cut(text, 0, at)) &&
	       is_masked(span_cut(text, at, separator - at));
}

size_t path_start(struct span text, size_t separator)
{
	size_t at = separator, rooted = NONE;

	for (;; at--) {
		struct span before = span_cut(text, 0, at);

		if (is_masked_root(text, at, separator))
			return at;
		if (root_starts(text, at)) {
			if (span_ends(before, " ") || span_ends(before, "file://"))
				return at;
			rooted = at;
		}
		if (!at || is_hard_stop(text.data[at - 1]) || ends_with_escape(before))
			break;
	}
	return rooted != NONE ? rooted : at + relative_start(span_cut(text, at, separator - at));
}
