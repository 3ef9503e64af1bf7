#include "base/span.h"

size_t span_find(struct span s, struct span needle)
{
	const uint8_t *hit = s.len ? memmem(s.data, s.len, needle.data, needle.len) : NULL;
	return hit ? (size_t)(hit - s.data) : s.len;
}

size_t span_find_byte(struct span s, uint8_t byte)
{
	const uint8_t *hit = s.len ? memchr(s.data, byte, s.len) : NULL;
	return hit ? (size_t)(hit - s.data) : s.len;
}

size_t span_zeros(struct span s)
{
	/* The C library picks vector instructions for memcmp at run time. */
	static const uint8_t page[4096];
	size_t at = 0;

	while (s.len - at >= sizeof page && memcmp(s.data + at, page, sizeof page) == 0)
		at += sizeof page;
	while (s.len - at >= 8 && le64(s.data + at) == 0)
		at += 8;
	while (at < s.len && s.data[at] == 0)
		at++;
	return at;
}

size_t span_printable(struct span s)
{
	size_t at = 0;

	while (at < s.len && s.data[at] >= ' ' && s.data[at] <= '~')
		at++;
	return at;
}

size_t span_until_hole(struct span s, size_t min_hole)
{
	/* Probing once per min_hole bytes finds every run of twice that length. */
	for (size_t at = 0; s.len - at >= min_hole; at += min_hole)
		if (le64(s.data + at) == 0 && span_is_zero(span_cut(s, at, min_hole)))
			return at;
	return s.len;
}

uint64_t cursor_uleb(struct cursor *c)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint64_t byte = cursor_le(c, 1);
		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	c->overrun = true;
	return 0;
}

size_t span_nonzero(struct span s)
{
	/* A run has a fixed length and a narrow sum, so that compilers use vectors. */
	enum { RUN = 128 };
	size_t count = 0, at = span_zeros(s);

	for (; s.len - at >= RUN; at += RUN) {
		uint8_t in_run = 0;

		for (size_t i = 0; i < RUN; i++)
			in_run = (uint8_t)(in_run + (s.data[at + i] != 0));
		count += in_run;
	}
	for (; at < s.len; at++)
		count += s.data[at] != 0;
	return count;
}

size_t span_differences(struct span a, struct span b)
{
	size_t count = 0;

	for (size_t at = 0; at < a.len; at++)
		count += a.data[at] != b.data[at];
	return count;
}
