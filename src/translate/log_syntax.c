#include "translate/log_syntax.h"

#include "base/word.h"

#define BOX_DRAWING "\xe2\x94"
#define DOUBLE_BOX_DRAWING "\xe2\x95"
#define LONGEST_COLOUR 32

/* What follows "kernel", "symbol" or "variable" in a sentence. */
#define PROSE_WORDS \
	"a after an and are args as at be but by call calls can code could data did does done " \
	"error exit fault for from had hang has id if in info is it its list log may mode must " \
	"name names not of on or panic ran run runs size so start table than that the time to " \
	"trap type used uses was were when which while will with would "

/* A terminal's colour code ends in a letter, which is no part of the word after it. */
static size_t colour_length(struct span text)
{
	static const char *const starts[] = { "\033[",  "\\033[", "\\u001b[",
					      "\\x1b[", "#033[",  "^[[" };
	size_t len = 0;

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (span_starts(text, starts[i]))
			len = strlen(starts[i]);
	if (!len)
		return 0;
	while (len < text.len && is_one_of(text.data[len], "0123456789;"))
		len++;
	return len + (len < text.len && is_one_of(text.data[len], "mK"));
}

size_t mark_length(struct span text)
{
	unsigned c = text.data[0];

	/* U+0080 to U+00BF, quotes and dashes from U+2000 on, and borders from U+2500 on. */
	if (c == 0xc2)
		return min_size(2, text.len);
	if (c == 0xe2 && text.len >= 3 && is_one_of(text.data[1], "\x80\x81\x94\x95"))
		return 3;
	if (is_word_byte(c))
		return 0;
	if (!is_one_of(c, "\033\\#^"))
		return 1;
	if (c == '\\' && text.len > 1 && is_one_of(text.data[1], "nrt\\"))
		return 2;
	/* As syslog writes a newline and a tab. */
	if (span_starts(text, "#012") || span_starts(text, "#011"))
		return strlen("#012");
	return max_size(colour_length(text), 1);
}

struct span leading_word(struct span text)
{
	size_t len = 0;

	while (len < text.len && !mark_length(span_from(text, len)))
		len++;
	return span_cut(text, 0, len);
}

static bool starts_with_border(struct span text)
{
	return is_one_of(text.data[0], "|\t\r") || span_starts(text, BOX_DRAWING) ||
	       span_starts(text, DOUBLE_BOX_DRAWING);
}

bool starts_cell(struct span before)
{
	size_t spaces = 0;

	for (; spaces < 2 && span_ends(before, " "); spaces++)
		before.len--;
	return spaces == 2 || !before.len ||
	       starts_with_border(span_from(before, before.len - 1)) ||
	       (before.len >= 3 && before.data[before.len - 3] == 0xe2 &&
		starts_with_border(span_from(before, before.len - 3)));
}

bool ends_cell(struct span after)
{
	if (span_starts(after, "  "))
		return true;
	after = span_from(after, span_starts(after, " "));
	return !after.len || starts_with_border(after);
}

bool looks_like_code(struct span word)
{
	for (size_t i = 0; i < word.len; i++) {
		unsigned c = word.data[i];

		if (is_digit(c) || c == '_' || c == '$' ||
		    (i && is_capital(c) && is_letter(word.data[i - 1]) &&
		     !is_capital(word.data[i - 1])))
			return true;
	}
	return false;
}

static bool starts_with_any(struct span text, const char *const *starts)
{
	while (*starts && !span_starts(text, *starts))
		starts++;
	return *starts != NULL;
}

static bool ends_with_any(struct span text, const char *const *ends)
{
	while (*ends && !span_ends(text, *ends))
		ends++;
	return *ends != NULL;
}

static bool is_quoted(struct span before, struct span after)
{
	unsigned quote = before.len ? before.data[before.len - 1] : 0;

	after = span_from(after, span_starts(after, "\\"));
	return is_one_of(quote, "'\"`") && after.len &&
	       (after.data[0] == quote || (quote == '`' && after.data[0] == '\''));
}

static struct span without_colours_at_end(struct span text)
{
	while (span_ends(text, "m")) {
		size_t reach = min_size(text.len, LONGEST_COLOUR);
		const uint8_t *escape = memrchr(text.data + text.len - reach, '\033', reach);

		if (!escape || escape + colour_length(span_from(text, escape - text.data)) !=
				       text.data + text.len)
			break;
		text.len = escape - text.data;
	}
	return text;
}

bool stands_as_name(struct span before, struct span word, struct span after)
{
	/* These lack their first letter, which may be a capital: "Kernel", "ShaderName". */
	static const char *const in_code[] = { "::", "<", "ernel=", "ame=", NULL };
	static const char *const in_prose[] = { "ernel ", "ernel: ", "ariable ",
						"ymbol ", "ymbol: ", "unction ",
						"ame: ",  "ame : ",  NULL };
	static const char *const afters[] = { "::", "(", "<", ".kd", "+0x", " [clone", NULL };

	before = without_colours_at_end(before);
	while (colour_length(after))
		after = span_from(after, colour_length(after));
	if (starts_with_any(after, afters))
		return !span_starts(after, "(s)");
	if (ends_with_any(before, in_prose))
		return !word_is_listed(word, PROSE_WORDS) || !after.len;
	return ends_with_any(before, in_code) || is_quoted(before, after) ||
	       (starts_cell(before) && ends_cell(after));
}

size_t escape_length(struct span text, size_t at)
{
	size_t run = 0;

	while (run <= at && run < 2 * LONGEST_ESCAPE && text.data[at - run] == '\\')
		run++;
	if (run % 2 == 0 || at + 1 == text.len)
		return 0;
	return min_size(text.data[at + 1] == 'u' ? LONGEST_ESCAPE : 2, text.len - at);
}
