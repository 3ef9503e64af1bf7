#include "base/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

int hex_value(unsigned c)
{
	if (is_digit(c))
		return (int)(c - '0');
	return (c | 0x20) - 'a' < 6 ? (int)((c | 0x20) - 'a' + 10) : -1;
}

bool hex_decode(struct span text, uint8_t *bytes_ret)
{
	for (size_t i = 0; i < text.len / 2; i++) {
		int high = hex_value(text.data[2 * i]), low = hex_value(text.data[2 * i + 1]);

		if (high < 0 || low < 0)
			return false;
		bytes_ret[i] = (uint8_t)(high << 4 | low);
	}
	return true;
}

void hex_encode(struct span bytes, char *text_ret)
{
	for (size_t i = 0; i < bytes.len; i++) {
		*text_ret++ = "0123456789abcdef"[bytes.data[i] >> 4];
		*text_ret++ = "0123456789abcdef"[bytes.data[i] & 15];
	}
	*text_ret = '\0';
}

bool parse_decimal(struct span text, uint64_t *value_ret)
{
	*value_ret = 0;
	if (text.len == 0 || text.len > 18)
		return false;
	for (size_t i = 0; i < text.len; i++) {
		if (!is_digit(text.data[i]))
			return false;
		*value_ret = *value_ret * 10 + text.data[i] - '0';
	}
	return true;
}

static size_t utf8_decode(struct span s, uint32_t *code_ret)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	uint32_t code = *code_ret = s.data[0];

	if (code < 0x80)
		return 1;
	size_t len = code >= 0xf0 ? 4 : code >= 0xe0 ? 3 : 2;
	if (code < 0xc0 || code > 0xf4 || s.len < len)
		return 0;
	code &= 0x7fu >> len;
	for (size_t i = 1; i < len; i++) {
		if ((s.data[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (s.data[i] & 0x3f);
	}
	*code_ret = code;
	return code < smallest[len] || code > 0x10ffff || code - 0xd800 < 0x800 ? 0 : len;
}

size_t utf8_length(struct span s)
{
	uint32_t code;

	return s.len ? utf8_decode(s, &code) : 0;
}

bool is_utf8(struct span text)
{
	for (size_t len; text.len && (len = utf8_length(text));)
		text = span_from(text, len);
	return !text.len;
}

bool utf8_append(struct buf *out, uint32_t code, struct error *err)
{
	static const uint8_t lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
	uint8_t bytes[4];

	for (size_t i = len - 1; i > 0; i--, code >>= 6)
		bytes[i] = (uint8_t)(0x80 | (code & 0x3f));
	bytes[0] = (uint8_t)(lead[len] | code);
	return buf_append(out, (struct span){ bytes, len }, err);
}

static bool from_utf16(struct buf *text, bool big_endian, struct error *err)
{
	struct buf out = { 0 };
	uint32_t high = 0;
	bool ok = true;

	for (size_t i = 2; ok && i + 1 < text->len; i += 2) {
		uint32_t unit = text->data[i + big_endian] | text->data[i + !big_endian] << 8;

		if (unit - 0xd800 < 0x400) {
			high = 0x10000 + ((unit - 0xd800) << 10);
			continue;
		}
		ok = utf8_append(&out, high ? high + (unit & 0x3ff) : unit, err);
		high = 0;
	}
	buf_free(text);
	*text = out;
	return ok;
}

bool text_normalize(struct buf *text, struct error *err)
{
	struct span s = buf_span(text);

	if (span_starts(s, "\xff\xfe") || span_starts(s, "\xfe\xff"))
		return from_utf16(text, s.data[0] == 0xfe, err);
	if (span_starts(s, "\xef\xbb\xbf")) {
		text->len -= 3;
		memmove(text->data, text->data + 3, text->len);
	}
	return true;
}

bool text_narrow(struct buf *text, struct error *err)
{
	struct buf converted = { 0 };
	bool ok = buf_append(&converted, buf_span(text), err) && text_normalize(&converted, err);
	bool is_ascii = true;
	size_t kept = 0;

	for (size_t i = 0; i < converted.len; i++)
		is_ascii &= converted.data[i] < 0x80;

	bool adds_anything = !is_ascii && converted.len != text->len;
	for (size_t i = 0; i < text->len; i++)
		if (text->data[i])
			text->data[kept++] = text->data[i];
	text->len = kept;
	if (ok && adds_anything)
		ok = buf_append(text, span_of("\n"), err) &&
		     buf_append(text, buf_span(&converted), err);
	buf_free(&converted);
	return ok;
}

static bool is_harmless(uint32_t code)
{
	bool control = code < 0x20 || code - 0x7f < 0x21;
	bool reorders = code - 0x200e < 2 || code - 0x2028 < 7 || code - 0x2066 < 4;

	return !control && !reorders;
}

bool text_follows(struct span line, const char *words, struct span *rest_ret)
{
	size_t at = span_find(line, span_of(words));

	*rest_ret = span_from(line, min_size(at + strlen(words), line.len));
	return at < line.len;
}

bool number_follows(struct span line, const char *words, uint64_t *number_ret)
{
	struct span rest;
	size_t len = 0;

	text_follows(line, words, &rest);
	while (len < rest.len && is_digit(rest.data[len]))
		len++;
	return parse_decimal(span_cut(rest, 0, len), number_ret);
}

void line_add(struct line *line, const char *format, ...)
{
	size_t len = strlen(line->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line->text + len, sizeof line->text - len, format, arguments);
	va_end(arguments);
}

struct line escaped(const char *text)
{
	struct span rest = span_of(text);
	struct line out;
	size_t at = 0;

	while (rest.len && at < sizeof out.text - 12) {
		uint32_t code;
		size_t len = utf8_decode(rest, &code);

		if (len && is_harmless(code)) {
			memcpy(out.text + at, rest.data, len);
			at += len;
		} else {
			len = 1;
			at += (size_t)snprintf(out.text + at, 5, "\\x%02x", rest.data[0]);
		}
		rest = span_from(rest, len);
	}
	snprintf(out.text + at, 4, "%s", rest.len ? "..." : "");
	return out;
}

struct label label_count(uint64_t count)
{
	char digits[21];
	int len = snprintf(digits, sizeof digits, "%" PRIu64, count);
	struct label out = { { 0 } };

	for (int i = 0, at = 0; i < len; i++) {
		if (i && (len - i) % 3 == 0)
			out.text[at++] = ',';
		out.text[at++] = digits[i];
	}
	return out;
}

struct label label_today(void)
{
	struct label day;
	time_t now = time(NULL);
	struct tm parts;

	if (!gmtime_r(&now, &parts) || !strftime(day.text, sizeof day.text, "%Y-%m-%d", &parts))
		return (struct label){ "an unknown day" };
	return day;
}

struct label label_size(uint64_t bytes)
{
	struct label out;
	double value = (double)bytes / 1024;
	size_t unit = 0;

	if (bytes < 1024)
		return label_of(bytes, "byte", "bytes");
	for (; value >= 1024; unit++)
		value /= 1024;
	snprintf(out.text, sizeof out.text, "%.1f %ciB", value, "KMGTPE"[unit]);
	return out;
}

struct label label_of(uint64_t count, const char *one, const char *many)
{
	struct label out = label_count(count);
	size_t len = strlen(out.text);

	snprintf(out.text + len, sizeof out.text - len, " %s", count == 1 ? one : many);
	return out;
}

#define LONGEST_WORD 40

static size_t edit_distance(const char *a, const char *b)
{
	size_t row[LONGEST_WORD + 1], len = strnlen(b, LONGEST_WORD);

	for (size_t j = 0; j <= len; j++)
		row[j] = j;
	for (; *a; a++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= len; j++) {
			size_t replace = diagonal + (*a != b[j - 1]);

			diagonal = row[j];
			row[j] = min_size(replace, min_size(row[j], row[j - 1]) + 1);
		}
	}
	return row[len];
}

void guess_offer(struct guess *g, const char *word)
{
	size_t len = strlen(g->typed);
	size_t distance = len > 1 && strstr(word, g->typed) ? 1 : edit_distance(g->typed, word);

	if (distance <= max_size(2, len / 3) && (!g->best || distance < g->distance)) {
		g->best = word;
		g->distance = distance;
	}
}

struct line guess_hint(const struct guess *g, const char *prefix)
{
	struct line out = { { 0 } };

	if (g->best)
		snprintf(out.text, sizeof out.text, "; did you mean '%s%s'?", prefix, g->best);
	return out;
}
