/* The passes that go step by step, at the borders of their steps. */
#include "base/spill.h"
#include "unit.h"

#define LEN (2 * SPILL_STEP + 100)

static struct buf spilled(void)
{
	struct buf b = { 0 };
	struct error err;

	spill_allow("/var/tmp", 0);
	ck_assert(buf_reset_large(&b, LEN, &err) && b.has_spilled);
	spill_clear(buf_mut(&b));
	return b;
}

static void fill_randomly(struct mut_span bytes)
{
	uint64_t seed = 1;

	for (size_t at = 0; at + 4 <= bytes.len; at += 4)
		put_le(bytes.data + at, 4, next_random(&seed));
}

START_TEST(a_word_is_found_wherever_it_lies)
{
	const size_t ends[] = { 8, SPILL_STEP + 4, 2 * SPILL_STEP + 4, LEN };
	struct buf a = spilled(), b = spilled();

	ck_assert_uint_eq(spill_find(buf_span(&a), BYTES("word")), LEN);
	ck_assert_uint_eq(spill_zeros(buf_span(&a)), LEN);
	for (size_t i = 0; i < COUNT_OF(ends); i++)
		for (size_t at = ends[i] - 8; at <= ends[i] - 4; at++) {
			ck_assert(spill_equal(buf_span(&a), buf_span(&b)));
			mut_put(mut_from(buf_mut(&a), at), BYTES("word"));
			ck_assert_uint_eq(spill_find(buf_span(&a), BYTES("word")), at);
			ck_assert_uint_eq(spill_zeros(buf_span(&a)), at);
			ck_assert(!spill_equal(buf_span(&a), buf_span(&b)));
			mut_fill(mut_cut(buf_mut(&a), at, 4), 0);
		}
	buf_free(&a);
	buf_free(&b);
}

START_TEST(releasing_moving_and_growing_keep_the_bytes)
{
	struct buf b = spilled(), held = { 0 };
	struct error err;

	ck_assert(buf_reset(&held, LEN, &err));
	fill_randomly(buf_mut(&held));
	spill_release(buf_span(&held));
	fill_randomly(buf_mut(&b));
	spill_release(buf_span(&b));
	ck_assert(!span_is_zero(buf_span(&b)) && span_equal(buf_span(&b), buf_span(&held)));
	spill_put(buf_mut(&b), span_from(buf_span(&b), 7));
	ck_assert(buf_resize_large(&b, LEN + 1, &err));
	ck_assert(span_equal(span_cut(buf_span(&b), 0, LEN - 7), span_from(buf_span(&held), 7)));
	buf_free(&b);
	buf_free(&held);
}

static void forbid_spilling(void)
{
	spill_allow(NULL, SIZE_MAX);
}

void add_spill_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, forbid_spilling);
	tcase_add_test(tests, a_word_is_found_wherever_it_lies);
	tcase_add_test(tests, releasing_moving_and_growing_keep_the_bytes);
}
