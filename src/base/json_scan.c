#include "base/json_scan.h"

#include "base/text.h"

#include <stdio.h>

enum { WANT_VALUE, WANT_FIRST, WANT_KEY, WANT_COLON, WANT_COMMA, WANT_NOTHING };

static const char escape_letters[] = "\"\\/bfnrt", escape_meanings[] = "\"\\/\b\f\n\r\t";

struct position position_in(struct span source, size_t offset)
{
	struct position p = { .line = 1, .column = 1 };

	for (size_t i = 0; i < offset; i++) {
		bool ends_line = source.data[i] == '\n';

		p.line += ends_line;
		p.column = ends_line ? 1 : p.column + 1;
	}
	return p;
}

static bool syntax_error(const struct json_scan *s, const char *problem, struct error *err)
{
	struct position p = position_in(s->source, s->at);

	return fail(err, ST_CORRUPT, "not JSON at line %zu, column %zu: %s", p.line, p.column,
		    problem);
}

void json_scan_start(struct json_scan *scan, struct span source)
{
	while (source.len && source.data[source.len - 1] == 0)
		source.len--;
	*scan = (struct json_scan){ .source = source, .expected = WANT_VALUE };
	if (span_starts(source, "\xef\xbb\xbf"))
		scan->at = 3;
}

void json_scan_free(struct json_scan *scan)
{
	buf_free(&scan->text);
}

static bool unicode_escape(struct span rest, uint32_t *unit_ret)
{
	uint8_t pair[2];

	if (rest.len < 6 || !span_starts(rest, "\\u") || !hex_decode(span_cut(rest, 2, 4), pair))
		return false;
	*unit_ret = (uint32_t)pair[0] << 8 | pair[1];
	return true;
}

static bool read_escape(struct json_scan *s, struct error *err)
{
	struct span rest = span_from(s->source, s->at);
	uint32_t code, low;

	if (unicode_escape(rest, &code)) {
		s->at += 6;
		if (code - 0xd800 < 0x400 && unicode_escape(span_from(rest, 6), &low) &&
		    low - 0xdc00 < 0x400) {
			code = 0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00);
			s->at += 6;
		}
		return utf8_append(&s->text, code, err);
	}
	if (rest.len > 1 && is_one_of(rest.data[1], escape_letters)) {
		s->at += 2;
		code = (uint8_t)
			escape_meanings[strchr(escape_letters, rest.data[1]) - escape_letters];
		return utf8_append(&s->text, code, err);
	}
	if (rest.len > 1 && (rest.data[1] != 'u' || rest.len >= 6))
		return syntax_error(s, "a bad escape", err);
	s->at = s->source.len;
	return true;
}

static bool read_string(struct json_scan *s, struct error *err)
{
	s->text.len = 0;
	for (s->at++; s->at < s->source.len;) {
		uint8_t c = s->source.data[s->at];

		if (c == '"') {
			s->at++;
			return true;
		}
		/* An editor adds a final line break to a cut file. Any other one means a lost
		 * quote, after which keys would be read as values. */
		if (c == '\n' && s->at + 1 < s->source.len)
			return syntax_error(s, "a line break inside a string", err);
		if (c == '\\' ? !read_escape(s, err)
			      : !buf_append(&s->text, span_cut(s->source, s->at++, 1), err))
			return false;
	}
	s->cut = true;
	return true;
}

static bool read_word(struct json_scan *s, struct error *err)
{
	static const char *const words[] = { "true", "false", "null" };
	struct span rest = span_from(s->source, s->at);
	size_t len = 0;

	while (len < rest.len && is_one_of(rest.data[len], len ? "0123456789+-.eE" : "0123456789-"))
		len++;
	for (size_t i = 0; !len && i < COUNT_OF(words); i++)
		if (span_starts(rest, words[i]) ||
		    (rest.len < strlen(words[i]) && memcmp(words[i], rest.data, rest.len) == 0))
			len = min_size(rest.len, strlen(words[i]));
	s->at += len;
	return len || syntax_error(s, "a value is missing", err);
}

static bool inside_object(const struct json_scan *s)
{
	return s->open && s->in_object >> (s->open - 1) & 1;
}

static bool read_token(struct json_scan *s, uint8_t c, struct error *err)
{
	bool may_close = s->expected == WANT_FIRST || s->expected == WANT_COMMA;
	bool is_key = s->expected == WANT_KEY || (s->expected == WANT_FIRST && inside_object(s));

	s->depth = s->open;
	if (may_close && c == (inside_object(s) ? '}' : ']')) {
		s->token = JSON_CLOSE;
		s->depth = --s->open;
		s->at++;
	} else if (s->expected == WANT_COLON || s->expected == WANT_COMMA ||
		   s->expected == WANT_NOTHING) {
		return syntax_error(s, "unexpected text", err);
	} else if (is_key) {
		s->token = JSON_KEY;
		s->expected = WANT_COLON;
		return c == '"' ? read_string(s, err) : syntax_error(s, "a key is missing", err);
	} else if (c == '{' || c == '[') {
		if (s->open == JSON_DEPTH_MAX)
			return syntax_error(s, "nested too deeply", err);
		s->in_object &= ~((uint64_t)1 << s->open);
		s->in_object |= (uint64_t)(c == '{') << s->open++;
		s->token = JSON_OPEN;
		s->expected = WANT_FIRST;
		s->at++;
		return true;
	} else {
		s->token = c == '"' ? JSON_TEXT : JSON_WORD;
		if (c == '"' ? !read_string(s, err) : !read_word(s, err))
			return false;
	}
	s->expected = s->open ? WANT_COMMA : WANT_NOTHING;
	return true;
}

bool json_scan_next(struct json_scan *scan, struct error *err)
{
	for (; scan->at < scan->source.len; scan->at++) {
		uint8_t c = scan->source.data[scan->at];

		if (c == ':' && scan->expected == WANT_COLON) {
			scan->expected = WANT_VALUE;
		} else if (c == ',' && scan->expected == WANT_COMMA) {
			scan->expected = inside_object(scan) ? WANT_KEY : WANT_VALUE;
		} else if (!is_one_of(c, " \t\r\n")) {
			scan->where.from = scan->at;
			bool ok = read_token(scan, c, err);
			scan->where.to = scan->at;
			return ok;
		}
	}
	scan->token = JSON_END;
	scan->where = (struct range){ .from = scan->at, .to = scan->at };
	scan->cut |= scan->expected != WANT_NOTHING;
	return true;
}

bool json_quote(struct buf *out, struct span text, struct error *err)
{
	bool ok = buf_append(out, span_of("\""), err);

	for (size_t i = 0; ok && i < text.len; i++) {
		uint8_t c = text.data[i];
		char spelled[8] = { (char)c };

		if (c != '/' && is_one_of(c, escape_meanings))
			snprintf(spelled, sizeof spelled, "\\%c",
				 escape_letters[strchr(escape_meanings, c) - escape_meanings]);
		else if (c < 0x20)
			snprintf(spelled, sizeof spelled, "\\u%04x", c);
		ok = buf_append(out, span_of(spelled), err);
	}
	return ok && buf_append(out, span_of("\""), err);
}
