#include "base/pattern_shape.h"

#include "base/pcre.h"
#include "base/text.h"

#define ANY_CASE "(?i)"

/* Parts of words_shape and run_shape, which are patterns that match the text of a user's
 * pattern. */
#define MAYBE_ANY_CASE "(?:\\(\\?i\\))?"
#define OPEN_GROUP "\\((?:\\?:)?"
#define NOT_OPTIONAL "(?![?*{])"

/* A character that stands for itself, a punctuation mark behind a backslash, or a UTF-8 one. */
#define WORD "(?:[-\\w !\"#%&',/:;<=>@`~]|\\\\[[:punct:]]|[\\xc0-\\xff][\\x80-\\xbf]*+)+"
#define WORDS "(" WORD "(?:\\|" WORD ")*)"
/* Words with bars between them, perhaps in a group. The rest has no bar, and does not start with
 * anything that could make the last character optional. */
static const char words_shape[] = "^" MAYBE_ANY_CASE "(?:\\\\b|\\^)?(?|" WORDS "|" OPEN_GROUP WORDS
				  "\\))" NOT_OPTIONAL "(?!\\(|\\\\[QE])[^|]*\\z";

#define CLASS "(\\.|\\\\[wWsSdD]|\\\\p\\{\\w+\\}|\\[\\^?+(?:\\\\[^c]|[^][\\\\])+\\])"
#define RUN CLASS "(?:[+*]|\\{\\d+,\\})"
/* Rules out verbs, recursion and back references, which can tell where a match starts, and comments
 * and quotes, which hide syntax. */
#define NOTHING_INTRICATE "(?!.*(?:\\(\\*|\\(\\?[R0P#]|\\\\[gkGQE1-9]))"
/* A repeated class comes first, perhaps in a group with plain characters, as in (\w+\.)+ */
static const char run_shape[] = "^" NOTHING_INTRICATE MAYBE_ANY_CASE "(?|" RUN "|" OPEN_GROUP RUN
				"(?:[-\\w]|\\\\[[:punct:]])*\\)" NOT_OPTIONAL ")";

/* Sets *group_ret to what the shape's first group takes of `source`; it is empty if that fails. */
static bool fit_shape(const char *shape, const char *source, struct span *group_ret,
		      struct error *err)
{
	int result = PCRE2_ERROR_NOMEMORY, problem;
	PCRE2_SIZE at;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)shape, PCRE2_ZERO_TERMINATED, PCRE2_DOTALL,
					 &problem, &at, NULL);
	pcre2_match_data *data = code ? pcre2_match_data_create(2, NULL) : NULL;

	*group_ret = (struct span){ 0 };
	if (data)
		result = pcre2_match(code, (PCRE2_SPTR)source, strlen(source), 0, 0, data, NULL);
	if (result > 0) {
		const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);

		*group_ret = span_cut(span_of(source), ends[2], ends[3] - ends[2]);
	}
	pcre2_match_data_free(data);
	pcre2_code_free(code);
	return result != PCRE2_ERROR_NOMEMORY || fail_memory(err);
}

static const char *past(const char *source, const char *start)
{
	return source + (span_starts(span_of(source), start) ? strlen(start) : 0);
}

bool shape_is_unicode(const char *source)
{
	bool is_escaped = false;

	for (const char *c = source; *c; c++) {
		if ((uint8_t)*c >= 0x80 || (is_escaped && is_one_of(*c, "pP")))
			return is_utf8(span_of(source));
		is_escaped = !is_escaped && *c == '\\';
	}
	return false;
}

bool shape_repeats(const char *source)
{
	return strpbrk(source, "*+") || strstr(source, ",}");
}

bool shape_looks_ahead(const char *source)
{
	return span_starts(span_of(past(past(source, ANY_CASE), "^")), "(?=");
}

bool shape_words(const char *source, struct arena *text, struct strings *words, struct error *err)
{
	struct span list;

	/* Unicode has other cases than ASCII, even of the letters k and s. */
	if (past(source, ANY_CASE) != source && shape_is_unicode(source))
		return true;
	if (!fit_shape(words_shape, source, &list, err))
		return false;
	if (!list.len)
		return true;

	char *word = arena_copy(text, list, err), *end = word;
	if (!word)
		return false;
	for (size_t at = 0; at < list.len; at++) {
		if (list.data[at] != '|') {
			at += list.data[at] == '\\';
			*end++ = (char)list.data[at];
			continue;
		}
		*end++ = '\0';
		if (!vec_push(words, err, word))
			return false;
		word = end;
	}
	*end = '\0';
	return vec_push(words, err, word);
}

const char *shape_skipping_runs(const char *source, struct arena *text, struct error *err)
{
	const char *rest = past(source, ANY_CASE);
	struct span class;

	if (!fit_shape(run_shape, source, &class, err))
		return NULL;
	if (!class.len)
		return source;
	/* \G is where the search starts, which may well be inside a run. */
	return arena_printf(text, err, "%s(?<!%.*s(?!\\G))%s", rest == source ? "" : ANY_CASE,
			    (int)class.len, (const char *)class.data, rest);
}

const char *shape_doubt(const char *source)
{
	if (strchr(source, '\b'))
		return "holds a backspace, which is what \\b means in JSON; write \\\\b there";
	if (strchr(source, '\r'))
		return "holds a carriage return, as a line from a Windows file does; take it out";
	if (strchr(source, '\n'))
		return "holds a newline, which does not separate words; put | between them";
	for (const char *c = source; *c; c++)
		if ((uint8_t)*c < ' ' || *c == 0x7f)
			return "holds a control character; in JSON, a backslash is doubled";
	if (!is_utf8(span_of(source)))
		return "is not UTF-8, so it does not hit the same letters in UTF-8 text";
	if (span_ends(span_of(source), "\\K"))
		return "ends in \\K, so it matches only the empty string, which is no hit";
	return NULL;
}
