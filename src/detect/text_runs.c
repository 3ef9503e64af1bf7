#include "detect/text_runs.h"

#include "base/text.h"
#include "detect/path_names.h"

struct range text_run(struct span bytes, size_t at)
{
	struct range run = { .from = at, .to = at };

	while (run.from && is_string_byte(bytes.data[run.from - 1]))
		run.from--;
	while (run.to < bytes.len && is_string_byte(bytes.data[run.to]))
		run.to++;
	return run;
}

struct range candidate_run_at(struct span bytes, size_t separator)
{
	/* The shortest thing that a separator can lead to is a name like "k.h". */
	struct span name = span_from(bytes, separator + 1);

	if (name.len < 3 || name.data[0] <= 0x20 || name.data[1] < 0x20 || name.data[2] < 0x20)
		return (struct range){ 0 };

	struct range run = text_run(bytes, separator);
	return run.to - run.from >= SHORTEST_PATH ? run : (struct range){ 0 };
}

struct range next_candidate_run(struct span bytes, size_t from)
{
	for (size_t at = from; (at = next_separator(bytes, at)) < bytes.len; at++) {
		struct range run = candidate_run_at(bytes, at);

		if (run.to)
			return run;
	}
	return (struct range){ .from = bytes.len, .to = bytes.len };
}
