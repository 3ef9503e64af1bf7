#include "base/shell.h"

#include "base/text.h"

#include <stdio.h>

static bool needs_quotes(const char *text)
{
	for (const char *c = text; *c; c++)
		if (!is_alnum((uint8_t)*c) && !is_one_of((uint8_t)*c, "%+,-./:=@_"))
			return true;
	return !*text;
}

/* Between '' only the quote itself is special. Between $'' every odd byte gets its number. */
static bool append_byte(struct buf *word, uint8_t byte, bool by_number, struct error *err)
{
	char spelled[5] = { (char)byte };

	if (by_number && (byte < ' ' || byte > '~' || is_one_of(byte, "'\\")))
		snprintf(spelled, sizeof spelled, "\\x%02x", byte);
	else if (byte == '\'')
		snprintf(spelled, sizeof spelled, "'\\''");
	return buf_append(word, span_of(spelled), err);
}

const char *shell_word(struct arena *arena, const char *text, struct error *err)
{
	if (!needs_quotes(text))
		return text;

	bool by_number = strcmp(escaped(text).text, text) != 0;
	struct buf word = { 0 };
	bool ok = buf_append(&word, span_of(by_number ? "$'" : "'"), err);

	for (; ok && *text; text++)
		ok = append_byte(&word, (uint8_t)*text, by_number, err);
	ok = ok && buf_append(&word, span_of("'"), err);

	const char *copy = ok ? arena_copy(arena, buf_span(&word), err) : NULL;
	buf_free(&word);
	return copy;
}
