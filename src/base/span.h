/* Bounded views of bytes, and little-endian access to them. */
#ifndef BASE_SPAN_H
#define BASE_SPAN_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(sizeof(size_t) == 8, "64-bit file offsets are used as sizes throughout");

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* Bytes that can be read. It does not own them. */
struct span {
	const uint8_t *data;
	size_t len;
};

/* The same for bytes that can be written. Only their owner makes one: see buf_mut. */
struct mut_span {
	uint8_t *data;
	size_t len;
};

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
	return a > b ? a : b;
}

/* For qsort: -1, 0 or 1. */
static inline int order_of(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* `unit` is a power of two. */
static inline size_t align_up(size_t n, size_t unit)
{
	return (n + unit - 1) & ~(unit - 1);
}

/* Compares by subtraction, since a sum of two claimed sizes can wrap. */
static inline bool span_holds(struct span s, size_t off, size_t len)
{
	return off <= s.len && len <= s.len - off;
}

static inline struct span span_cut(struct span s, size_t off, size_t len)
{
	assert(span_holds(s, off, len));
	return (struct span){ off ? s.data + off : s.data, len };
}

static inline struct span span_from(struct span s, size_t off)
{
	return span_cut(s, off, s.len - off);
}

/* The bytes of a variable or an array. */
#define SPAN_OF_OBJECT(object) ((struct span){ (const uint8_t *)&(object), sizeof(object) })

/* A view of a C string. */
static inline struct span span_of(const char *text)
{
	return (struct span){ (const uint8_t *)text, strlen(text) };
}

static inline bool span_equal(struct span a, struct span b)
{
	return a.len == b.len && (!a.len || memcmp(a.data, b.data, a.len) == 0);
}

static inline bool span_is(struct span s, const char *text)
{
	return span_equal(s, span_of(text));
}

static inline bool span_starts(struct span s, const char *text)
{
	return span_is(span_cut(s, 0, min_size(s.len, strlen(text))), text);
}

static inline bool span_ends(struct span s, const char *text)
{
	return span_is(span_from(s, s.len - min_size(s.len, strlen(text))), text);
}

/* The offset of the first `needle`, or s.len. */
size_t span_find(struct span s, struct span needle);
size_t span_find_byte(struct span s, uint8_t byte);
/* How many zero bytes `s` starts with. */
size_t span_zeros(struct span s);
/* The length of the next stretch that ends before at least `min_hole` zeros, or s.len. */
size_t span_until_hole(struct span s, size_t min_hole);

/* How many bytes differ between two spans of one length. */
size_t span_differences(struct span a, struct span b);
/* How many of its bytes are not zeros. */
size_t span_nonzero(struct span s);

/* How many printable ASCII characters it starts with. */
size_t span_printable(struct span s);

static inline bool span_has(struct span s, const char *text)
{
	return span_find(s, span_of(text)) < s.len;
}

static inline bool span_is_zero(struct span s)
{
	return span_zeros(s) == s.len;
}

/* The part before the first NUL, or all of it. */
static inline struct span span_string(struct span s)
{
	return span_cut(s, 0, span_find_byte(s, 0));
}

#define MUT_OF_ARRAY(array) ((struct mut_span){ (uint8_t *)(array), sizeof(array) })

static inline struct span mut_view(struct mut_span m)
{
	return (struct span){ m.data, m.len };
}

static inline struct mut_span mut_cut(struct mut_span m, size_t off, size_t len)
{
	assert(span_holds(mut_view(m), off, len));
	return (struct mut_span){ off ? m.data + off : m.data, len };
}

static inline struct mut_span mut_from(struct mut_span m, size_t off)
{
	return mut_cut(m, off, m.len - off);
}

/* The bytes of `whole` that `part` views, such as a field that a parser has found in it. */
static inline struct mut_span mut_part(struct mut_span whole, struct span part)
{
	return mut_cut(whole, part.len ? (size_t)(part.data - whole.data) : 0, part.len);
}

static inline void mut_fill(struct mut_span m, uint8_t byte)
{
	if (m.len)
		memset(m.data, byte, m.len);
}

/* Copies `bytes` to the start of `m`, which must hold them. The two may overlap. */
static inline void mut_put(struct mut_span m, struct span bytes)
{
	assert(bytes.len <= m.len);
	if (bytes.len)
		memmove(m.data, bytes.data, bytes.len);
}

static inline uint16_t le16(const uint8_t *p)
{
	return (uint16_t)(p[0] | p[1] << 8);
}

static inline uint32_t le32(const uint8_t *p)
{
	return le16(p) | (uint32_t)le16(p + 2) << 16;
}

static inline uint64_t le64(const uint8_t *p)
{
	return le32(p) | (uint64_t)le32(p + 4) << 32;
}

static inline void put_le(uint8_t *p, size_t width, uint64_t value)
{
	for (size_t i = 0; i < width; i++)
		p[i] = (uint8_t)(value >> 8 * i);
}

/* Reads front to back. A read past the end gives zeros and sets `overrun`, which stays set, so a
 * parser can read a whole header and test once. */
struct cursor {
	struct span rest;
	bool overrun;
};

static inline struct span cursor_take(struct cursor *c, size_t len)
{
	if (len > c->rest.len) {
		c->overrun = true;
		c->rest.len = len = 0;
	}
	struct span taken = span_cut(c->rest, 0, len);
	c->rest = span_from(c->rest, len);
	return taken;
}

static inline uint64_t cursor_le(struct cursor *c, size_t width)
{
	struct span bytes = cursor_take(c, width);
	uint64_t value = 0;

	for (size_t i = 0; bytes.len == width && i < width; i++)
		value |= (uint64_t)bytes.data[i] << 8 * i;
	return value;
}

static inline uint64_t cursor_be(struct cursor *c, size_t width)
{
	struct span bytes = cursor_take(c, width);
	uint64_t value = 0;

	for (size_t i = 0; i < bytes.len; i++)
		value = value << 8 | bytes.data[i];
	return value;
}

uint64_t cursor_uleb(struct cursor *c);

#endif
