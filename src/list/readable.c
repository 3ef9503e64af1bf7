#include "list/readable.h"

#include "base/text.h"

#define WORD sizeof(uint64_t)
#define EACH_BYTE(value) (UINT64_MAX / 255 * (value))
#define ESCAPED_AT_ONCE 1000 /* fits a struct line even if every byte takes four */

static bool is_plain(unsigned c)
{
	return c - ' ' < 95;
}

static uint64_t word_at(struct span s, size_t at)
{
	uint64_t word;

	memcpy(&word, s.data + at, WORD);
	return word;
}

/* Tests eight bytes at once: the top bit of a byte ends up set if it is below ' ' or above '~'. */
static bool is_plain_word(uint64_t word)
{
	return !((word | (word - EACH_BYTE(' ')) | (word + EACH_BYTE(1))) & EACH_BYTE(0x80));
}

static size_t plain_length(struct span s)
{
	size_t len = 0;

	while (len + WORD <= s.len && is_plain_word(word_at(s, len)))
		len += WORD;
	while (len < s.len && is_plain(s.data[len]))
		len++;
	return len;
}

static size_t readable_length(struct span s)
{
	for (size_t len = 0;;) {
		len += plain_length(span_from(s, len));
		if (len == s.len)
			return len;

		size_t more =
			s.data[len] < 0x80 ? s.data[len] == '\t' : utf8_length(span_from(s, len));
		if (!more)
			return len;
		len += more;
	}
}

/* An ASCII text of LONG_TEXT bytes covers a whole 8-byte word, however the words are aligned. */
static size_t next_long_start(struct span s)
{
	size_t at = 0;

	while (at + WORD <= s.len && !is_plain_word(word_at(s, at)))
		at += WORD;
	if (at + WORD > s.len)
		return s.len;
	while (at && is_plain(s.data[at - 1]))
		at--;
	return at;
}

static bool may_be_readable(unsigned c)
{
	return is_plain(c) || c == '\t' || c >= 0x80;
}

/* Tests the last byte that a text starting at `at` would need. If that is not readable, all `least`
 * bytes can be skipped. */
static size_t next_start(struct span s, size_t least)
{
	size_t at = 0;

	while (at + least <= s.len) {
		if (!may_be_readable(s.data[at + least - 1]))
			at += least;
		else if (is_plain(s.data[at]) || s.data[at] >= 0xc2)
			return at;
		else
			at++;
	}
	return s.len;
}

struct span next_readable(struct span *rest, size_t least)
{
	while (rest->len >= least) {
		*rest = span_from(*rest, least >= LONG_TEXT ? next_long_start(*rest)
							    : next_start(*rest, least));

		struct span text = span_cut(*rest, 0, readable_length(*rest));
		*rest = span_from(*rest, min_size(text.len + 1, rest->len));
		if (text.len >= least)
			return text;
	}
	return (struct span){ 0 };
}

bool is_plain_text(struct span text)
{
	return plain_length(text) == text.len;
}

/* Takes a piece off `rest` that ends between two characters, and appends it escaped. */
static bool append_escaped_piece(struct buf *out, struct span *rest, struct error *err)
{
	char piece[ESCAPED_AT_ONCE + 4];
	size_t len = 0;

	if (!rest->data[0]) {
		*rest = span_from(*rest, 1);
		return buf_append(out, span_of("\\x00"), err);
	}
	while (len < min_size(rest->len, ESCAPED_AT_ONCE) && rest->data[len])
		len += max_size(1, utf8_length(span_from(*rest, len)));
	memcpy(piece, rest->data, len);
	piece[len] = '\0';
	*rest = span_from(*rest, len);

	struct line line = escaped(piece);
	return buf_append(out, span_of(line.text), err);
}

const char *safe_copy(struct arena *arena, struct span text, struct error *err)
{
	struct buf out = { 0 };
	bool ok = true;

	if (is_plain_text(text))
		return arena_copy(arena, text, err);
	while (ok && text.len)
		ok = append_escaped_piece(&out, &text, err);

	const char *copy = ok ? arena_copy(arena, buf_span(&out), err) : NULL;
	buf_free(&out);
	return copy;
}
