/* Range sets, needles and the user's patterns. */
#include "base/needles.h"
#include "base/pattern.h"
#include "unit.h"

START_TEST(ranges_agree_with_a_bitmap)
{
	uint64_t state = 3;

	for (int round = 0; round < 100; round++) {
		bool covered[120] = { false }, inside;
		struct ranges set = { 0 };
		struct error err;

		for (int i = 0; i < round % 20; i++) {
			size_t from = next_random(&state) % 100, len = next_random(&state) % 12;

			ck_assert(ranges_add(&set, from, len, &err));
			memset(covered + from, true, len);
		}
		ranges_join(&set);
		for (size_t at = 0; at + 1 < sizeof covered; at++) {
			struct range around = ranges_around(&set, at, &inside);
			size_t len = min_size(around.to, sizeof covered) - around.from;

			ck_assert(inside == covered[at] && around.from <= at && at < around.to &&
				  !memchr(covered + around.from, !inside, len) &&
				  ranges_overlap(&set, (struct range){ at, at + 2 }) ==
					  (covered[at] || covered[at + 1]));
		}
		free(set.at);
	}
}

static const struct {
	const char *subject;
	size_t at, len; /* a length of 0 for no hit */
} needle_examples[] = {
	{ "..Binary", 2, 6 }, { "..binary", 0, 0 }, { "TEXT.", 0, 4 },   { "texts", 0, 5 },
	{ "tex", 0, 0 },      { "=2:19:5,", 1, 6 }, { "12:19:5", 0, 0 }, { "2:19:55", 0, 0 },
	{ "2:19:5", 0, 6 },   { "abc abc", 0, 0 },
};

START_TEST(the_first_and_longest_needle_is_found)
{
	static const struct {
		const char *value;
		enum needle_form form;
	} values[] = { { "Binary", NEEDLE_BINARY }, { "texts", NEEDLE_TEXT },
		       { "text", NEEDLE_TEXT },     { "text", NEEDLE_TEXT },
		       { "2:19:5", NEEDLE_NUMBER }, { "abc", NEEDLE_TEXT } };
	struct needles set = { 0 };
	struct error err;
	size_t at = 0;

	for (size_t i = 0; i < COUNT_OF(values); i++)
		ck_assert(needles_add(&set, span_of(values[i].value), values[i].form, KIND_MATCH,
				      &err));
	ck_assert_uint_eq(set.list.len, 4);

	const struct needle *found = needles_find(&set, span_of(needle_examples[_i].subject), &at);
	ck_assert_uint_eq(found ? found->len : 0, needle_examples[_i].len);
	ck_assert_uint_eq(at, needle_examples[_i].at);
	needles_free(&set);
}

/* The hit is empty if there is none, and NULL on an error. */
static struct span first_hit(const char *source, struct span subject, unsigned cuts,
			     struct error *err)
{
	struct limits limits = limits_default();
	struct patterns set = { 0 };
	struct matcher matcher = { 0 };
	struct range hit;
	bool ok = patterns_add(&set, source, false, err) &&
		  pattern_find(set.at, &matcher, &limits, subject, 0, cuts, &hit, err);

	matcher_free(&matcher);
	patterns_free(&set);
	return ok ? span_range(subject, hit) : (struct span){ 0 };
}

static void assert_hit(const char *source, struct span subject, unsigned cuts, struct span expected)
{
	struct error err;
	struct span hit = first_hit(source, subject, cuts, &err);

	ck_assert_msg(hit.data && span_equal(hit, expected), "%s hit %zu bytes", source, hit.len);
}

START_TEST(patterns_keep_to_one_string)
{
	assert_hit("^b.*$", BYTES("ab\0b\nc\0d"), 0, BYTES("b\nc"));
	assert_hit("key=\\S+", BYTES("key=one\0two"), 0, BYTES("key=one"));
	assert_hit("a\\0b", BYTES("a\0b"), 0, BYTES("a\0b"));
	assert_hit("x*", BYTES("abxx"), 0, BYTES("xx"));
	assert_hit("^ab", BYTES("ab"), MATCH_CUT_START, BYTES(""));
	assert_hit("ab$", BYTES("ab"), MATCH_CUT_END, BYTES(""));
}

START_TEST(a_long_repetition_outgrows_the_jit_stack_and_still_matches)
{
	static uint8_t run[20000];

	memset(run, 'a', sizeof run);
	assert_hit("(a|b)+", (struct span){ run, sizeof run }, 0, (struct span){ run, sizeof run });
}

START_TEST(bad_and_costly_patterns_are_refused)
{
	struct span subject = BYTES("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!");
	struct error err;

	ck_assert(!first_hit("", subject, 0, &err).data && err.status == ST_REFUSED);
	ck_assert(!first_hit("secret(", subject, 0, &err).data && err.status == ST_REFUSED);
	ck_assert(!strstr(err.text, "secret"));
	ck_assert(!first_hit("(a|aa)+$", subject, 0, &err).data && err.status == ST_LIMIT);
	ck_assert(strstr(err.text, "--max-match-steps"));
}

void add_search_tests(TCase *tests)
{
	tcase_add_test(tests, ranges_agree_with_a_bitmap);
	add_table_test(tests, the_first_and_longest_needle_is_found, needle_examples);
	tcase_add_test(tests, patterns_keep_to_one_string);
	tcase_add_test(tests, a_long_repetition_outgrows_the_jit_stack_and_still_matches);
	tcase_add_test(tests, bad_and_costly_patterns_are_refused);
}
