/* What a buffer's bytes look like. */
#include "base/text.h"
#include "list/readable.h"
#include "list/views.h"

#include <inttypes.h>
#include <stdio.h>

#define SMALL (1 << 20) /* above the token numbers of any vocabulary */
#define TEXT_LEAST 4
#define PREVIEW_INTEGERS 16
#define PREVIEW_BYTES 32
#define UTF8_MOST 4

static struct span without_padding(struct span s)
{
	while (s.len && !s.data[s.len - 1])
		s.len--;
	return s;
}

/* The sample may end inside a character. */
static bool is_text(struct span sample)
{
	struct span rest = without_padding(sample);
	size_t len = rest.len;

	while (rest.len) {
		size_t step = utf8_length(rest);

		if (!step)
			return rest.len < UTF8_MOST && rest.data[0] >= 0xc2 && len >= 4 * UTF8_MOST;
		if (rest.data[0] < ' ' && !is_one_of(rest.data[0], "\t\r\n"))
			return false;
		rest = span_from(rest, step);
	}
	return len >= TEXT_LEAST;
}

/* Both halves of a small 64-bit number are small too. */
static bool is_small_integers(struct span sample)
{
	for (size_t at = 0; at + 4 <= sample.len; at += 4)
		if (le32(sample.data + at) + SMALL >= 2 * SMALL)
			return false;
	return sample.len % 4 == 0;
}

enum look look_of(struct span sample)
{
	if (is_text(sample))
		return LOOK_TEXT;
	return is_small_integers(sample) ? LOOK_SMALL_INTEGERS : LOOK_OTHER;
}

static size_t integer_width(struct span sample)
{
	for (size_t at = 0; at + 8 <= sample.len; at += 8)
		if (le64(sample.data + at) + SMALL >= 2 * SMALL)
			return 4;
	return sample.len % 8 ? 4 : 8;
}

const char *preview_of(struct span sample, enum look look, struct arena *arena, struct error *err)
{
	char text[PREVIEW_INTEGERS * sizeof "-1048576"] = "";
	size_t width = integer_width(sample), len = 0;

	if (look == LOOK_TEXT)
		return safe_copy(arena, without_padding(sample), err);
	if (look == LOOK_OTHER) {
		hex_encode(span_cut(sample, 0, min_size(sample.len, PREVIEW_BYTES)), text);
		return arena_copy(arena, span_of(text), err);
	}
	for (size_t i = 0; i < min_size(sample.len / width, PREVIEW_INTEGERS); i++)
		len += (size_t)snprintf(text + len, sizeof text - len, "%s%" PRId32, i ? " " : "",
					(int32_t)le32(sample.data + i * width));
	return arena_copy(arena, span_of(text), err);
}
