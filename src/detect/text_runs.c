#include "detect/text_runs.h"

#include "base/text.h"
#include "detect/path_names.h"

#define ESCAPE 0x1b

static bool is_run_byte(unsigned c)
{
	return (c >= 0x20 && c != 0x7f) || c == '\t' || c == '\n' || c == '\r' || c == ESCAPE;
}

bool is_utf8(struct span text)
{
	for (size_t len; text.len; text = span_from(text, len)) {
		len = utf8_length(text);
		if (!len)
			return false;
	}
	return true;
}

struct range text_run(struct span bytes, size_t at)
{
	struct range run = { .from = at, .to = at };

	while (run.from && is_run_byte(bytes.data[run.from - 1]))
		run.from--;
	while (run.to < bytes.len && is_run_byte(bytes.data[run.to]))
		run.to++;
	return run;
}

struct range next_candidate_run(struct span bytes, size_t from)
{
	/* The shortest thing that a separator can lead to is a name like "k.h". */
	for (size_t at = from; (at = next_separator(bytes, at)) + 3 < bytes.len; at++) {
		const uint8_t *name = bytes.data + at + 1;

		if (name[0] <= 0x20 || name[1] < 0x20 || name[2] < 0x20)
			continue;

		struct range run = text_run(bytes, at);
		if (run.to - run.from >= SHORTEST_PATH)
			return run;
	}
	return (struct range){ .from = bytes.len, .to = bytes.len };
}
