/* Characters, and text for people. Nothing here depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include "base/memory.h"

static inline bool is_digit(unsigned c)
{
	return c - '0' < 10;
}

static inline bool is_letter(unsigned c)
{
	return (c | 0x20) - 'a' < 26;
}

static inline bool is_capital(unsigned c)
{
	return c - 'A' < 26;
}

static inline unsigned lower_case(unsigned c)
{
	return is_letter(c) ? c | 0x20 : c;
}

static inline bool is_alnum(unsigned c)
{
	return is_digit(c) || is_letter(c);
}

/* False for NUL. */
static inline bool is_one_of(unsigned c, const char *set)
{
	return c && strchr(set, (int)c);
}

/* Whether a message could hold it: no control character but white space and a colour's escape. */
static inline bool is_string_byte(unsigned c)
{
	return (c >= 0x20 && c != 0x7f) || c == '\t' || c == '\n' || c == '\r' || c == '\033';
}

/* -1 if it is no hex digit. */
int hex_value(unsigned c);
/* Decodes text.len / 2 bytes. */
bool hex_decode(struct span text, uint8_t *bytes_ret);
/* Writes 2 * bytes.len lowercase digits and a NUL. */
void hex_encode(struct span bytes, char *text_ret);
/* A whole string of at most 18 decimal digits. */
bool parse_decimal(struct span text, uint64_t *value_ret);
/* Whether `line` holds `words`. *rest_ret is what follows the first of them, or empty. */
bool text_follows(struct span line, const char *words, struct span *rest_ret);
/* Whether such a number follows them. */
bool number_follows(struct span line, const char *words, uint64_t *number_ret);

/* The length of the valid UTF-8 character that `s` starts with, or 0. */
size_t utf8_length(struct span s);
bool is_utf8(struct span text);
bool utf8_append(struct buf *out, uint32_t code, struct error *err);
/* Undoes what editors add to a text file: drops a byte order mark, and converts UTF-16. */
bool text_normalize(struct buf *text, struct error *err);

/* Prepares a file for searching that may be UTF-16 in whole or in part, with a byte order mark or
 * without. Drops all NULs, and appends the text converted to UTF-8 if that has more than ASCII. */
bool text_narrow(struct buf *text, struct error *err);

/* Returned by value, so that several can stand in one printf. */
struct label {
	char text[40];
};
struct line {
	char text[4200];
};

/* Appends as much as fits. */
PRINTF_LIKE(2) void line_add(struct line *line, const char *format, ...);
/* Safe for terminals and JSON: control characters, direction overrides and invalid UTF-8 become
 * \xNN. Text that does not fit ends in "...". */
struct line escaped(const char *text);
struct label label_count(uint64_t count); /* 1,234 */
struct label label_size(uint64_t bytes);  /* 1.5 MiB */
/* In UTC, as in 2027-06-01. A clock past any calendar gives words, which sort after every day. */
struct label label_today(void);
/* "1 file", "2,000 files". */
struct label label_of(uint64_t count, const char *one, const char *many);

/* Finds what the user probably meant: offer each valid word, then read `best`. */
struct guess {
	const char *typed;
	const char *best; /* NULL if none is close */
	size_t distance;
};

void guess_offer(struct guess *g, const char *word);
/* "; did you mean '<prefix><best>'?", or nothing. */
struct line guess_hint(const struct guess *g, const char *prefix);

#endif
