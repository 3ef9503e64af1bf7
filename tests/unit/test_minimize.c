/* Delta debugging, against sets whose needed items are known. */
#include "reduce/minimize.h"
#include "unit.h"

struct planted {
	struct ranges needed;
	struct ranges last_passing;
	size_t tests;
};

static bool holds_all(const struct ranges *set, const struct ranges *items)
{
	bool holds = true;

	vec_each(range, items) {
		/* Ranges that only touch are not joined. */
		for (size_t at = range->from; holds && at < range->to;)
			at = ranges_around(set, at, &holds).to;
	}
	return holds;
}

static bool has_needed(void *context, const struct ranges *items, bool *passes_ret,
		       struct error *err)
{
	struct planted *p = context;

	p->tests++;
	ck_assert(holds_all(&p->last_passing, items));
	*passes_ret = holds_all(items, &p->needed);
	if (!*passes_ret)
		return true;
	p->last_passing.len = 0;
	vec_each(range, items)
		ck_assert(vec_push(&p->last_passing, err, *range));
	return true;
}

/* Returns the number of tests, and frees p. */
static size_t assert_found(struct planted *p, size_t count)
{
	struct ranges found = { 0 };
	struct error err;

	ranges_join(&p->needed);
	ck_assert(ranges_add(&p->last_passing, 0, count, &err));
	ck_assert(minimize(count, (struct subset_test){ has_needed, p }, &found, &err));
	ck_assert(holds_all(&found, &p->needed) && holds_all(&p->needed, &found));
	ck_assert(holds_all(&found, &p->last_passing));
	free(found.at);
	free(p->needed.at);
	free(p->last_passing.at);
	return p->tests;
}

START_TEST(a_few_items_take_logarithmic_tests)
{
	uint64_t state = 26;

	for (size_t round = 0; round < 3000; round++) {
		size_t bits = round % 30, count = 1 + next_random(&state) % ((size_t)1 << bits);
		size_t needed = next_random(&state) % 6;
		struct planted p = { 0 };
		struct error err;

		for (size_t i = 0; i < needed; i++)
			ck_assert(ranges_add(&p.needed, next_random(&state) % count, 1, &err));
		ck_assert_uint_le(assert_found(&p, count), 1 + needed * (bits + 4));
	}
}

START_TEST(a_long_run_of_items_takes_about_one_test_each)
{
	struct planted p = { 0 };
	struct error err;

	ck_assert(ranges_add(&p.needed, 40000, 1000, &err));
	ck_assert_uint_le(assert_found(&p, 100000), 1200);
}

void add_minimize_tests(TCase *tests)
{
	tcase_add_test(tests, a_few_items_take_logarithmic_tests);
	tcase_add_test(tests, a_long_run_of_items_takes_about_one_test_each);
}
