/* Each subset is a prefix of the items, and those behind it that were found to be needed. Bisection
 * finds the shortest prefix that passes, whose last item is then needed too. So a reader goes
 * before the writer that it relies on, and a prefix of a log replays just as it did. */
#include "reduce/minimize.h"

struct search {
	struct subset_test test;
	struct ranges needed, tried;
	size_t prefix; /* the shortest that passes */
	struct error *err;
};

/* Shortens s->prefix if it passes. */
static bool try_prefix(struct search *s, size_t len)
{
	bool passes;

	s->tried.len = 0;
	if (!ranges_add(&s->tried, 0, len, s->err))
		return false;
	for (size_t i = s->needed.len; i--;)
		if (!vec_push(&s->tried, s->err, s->needed.at[i]))
			return false;
	if (!s->test.passes(s->test.context, &s->tried, &passes, s->err))
		return false;
	if (passes)
		s->prefix = len;
	return true;
}

static bool bisect(struct search *s, size_t failing)
{
	while (s->prefix - failing > 1) {
		size_t middle = failing + (s->prefix - failing) / 2;

		if (!try_prefix(s, middle))
			return false;
		if (s->prefix != middle)
			failing = middle;
	}
	return true;
}

/* `step` is how many items it tries to drop at once. It follows the gaps between the needed ones,
 * so that a run of those costs one test each. */
static bool find_needed(struct search *s)
{
	for (size_t step = s->prefix; s->prefix;) {
		size_t before = s->prefix;

		step = min_size(step, before);
		if (!try_prefix(s, before - step))
			return false;
		if (s->prefix < before) {
			step *= 2;
			continue;
		}
		if (!bisect(s, before - step) || !ranges_add(&s->needed, s->prefix - 1, 1, s->err))
			return false;
		step = (step + before - s->prefix + 1) / 2;
		s->prefix--;
	}
	return true;
}

bool minimize(size_t count, struct subset_test test, struct ranges *needed_ret, struct error *err)
{
	struct search s = { .test = test, .prefix = count, .err = err };
	bool ok = find_needed(&s);

	ranges_join(&s.needed);
	*needed_ret = s.needed;
	free(s.tried.at);
	return ok;
}

bool minimize_prefix(size_t count, struct subset_test test, struct error *err)
{
	struct search s = { .test = test, .prefix = count, .err = err };
	bool ok = bisect(&s, 0);

	free(s.tried.at);
	return ok;
}
