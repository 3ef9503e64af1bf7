/* Range sets, needles and the user's patterns. */
#include "base/needles.h"
#include "base/pattern.h"
#include "unit.h"

#define LONG_RUN (640 * KIB)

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
		ck_assert(needles_add(&set, span_of(values[i].value), values[i].form, 0, &err));
	ck_assert_uint_eq(set.list.len, 4);

	const struct needle *found = needles_find(&set, span_of(needle_examples[_i].subject), &at);
	ck_assert_uint_eq(found ? found->len : 0, needle_examples[_i].len);
	ck_assert_uint_eq(at, needle_examples[_i].at);
	needles_free(&set);
}

static const struct needle *find_plainly(const struct needles *set, struct span text, size_t *at)
{
	for (; *at < text.len; ++*at) {
		const struct needle *longest = NULL;

		vec_each(n, &set->list)
			if (n->len <= text.len - *at &&
			    !memcmp(text.data + *at, n->bytes, n->len) &&
			    (!longest || n->len > longest->len))
				longest = n;
		if (longest)
			return longest;
	}
	return NULL;
}

START_TEST(needles_of_any_length_agree_with_a_plain_search)
{
	uint64_t state = 5;

	for (size_t round = 0; round < 200; round++) {
		uint8_t room[400];
		struct span text = { .data = room, .len = sizeof room - round % 7 };
		const struct needle *expected;
		struct needles set = { 0 };
		struct error err;

		for (size_t i = 0; i < sizeof room; i++)
			room[i] = (uint8_t)(next_random(&state) % 3);
		for (size_t i = 0; i <= round % 40; i++) {
			size_t len =
				NEEDLE_MIN + round % 23 + next_random(&state) % (i % 5 ? 9 : 150);
			size_t from = next_random(&state) % (sizeof room - len + 1);

			ck_assert(needles_add(&set,
					      (struct span){ .data = room + from, .len = len },
					      NEEDLE_BINARY, 0, &err));
		}
		for (size_t at = 0, plain = 0;; at = ++plain) {
			expected = find_plainly(&set, text, &plain);
			ck_assert(needles_find(&set, text, &at) == expected &&
				  (!expected || at == plain));
			if (!expected)
				break;
		}
		needles_free(&set);
	}
}

/* The hit is empty if there is none, and NULL on an error. */
static struct span first_hit(const char *source, struct span subject, unsigned cuts,
			     struct error *err)
{
	struct limits limits = limits_default();
	struct patterns set = { 0 };
	struct matcher matcher = { 0 };
	struct pattern_hits hits = { 0 };
	struct haystack haystack = { .bytes = subject, .cuts = cuts };
	bool ok = patterns_add(&set, source, false, err) && patterns_prepare(&set, err) &&
		  patterns_search(&set, &matcher, &limits, haystack, &hits, err);
	struct range hit = hits.len ? hits.at[0].where : (struct range){ 0 };

	free(hits.at);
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
	assert_hit("key=\\S+$", BYTES("key=one\0two three"), 0, BYTES("key=one"));
	assert_hit("key=\\K\\S+", BYTES("key=one\0two"), 0, BYTES("one"));
	assert_hit("^(?=.*b)(?=.*a)", BYTES("a\0b\0cab\0"), 0, BYTES("cab"));
	assert_hit("(?=a).*a", BYTES("ab"), 0, BYTES("a"));
	assert_hit(".*é",
		   BYTES("a\xff"
			 "bé"),
		   0, BYTES("bé"));
	assert_hit("x*", BYTES("abxx"), 0, BYTES("xx"));
	assert_hit("^ab", BYTES("ab"), MATCH_CUT_START, BYTES(""));
	assert_hit("ab$", BYTES("ab"), MATCH_CUT_END, BYTES(""));
}

START_TEST(a_long_repetition_outgrows_the_jit_stack_and_still_matches)
{
	static uint8_t run[20000];

	memset(run, 'a', sizeof run);
	assert_hit("(a|b)+", SPAN_OF_OBJECT(run), 0, SPAN_OF_OBJECT(run));
}

START_TEST(bad_and_costly_patterns_are_refused)
{
	struct span subject =
		BYTES("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!!b");
	struct error err;

	ck_assert(!first_hit("", subject, 0, &err).data && err.status == ST_REFUSED);
	ck_assert(!first_hit("secret(", subject, 0, &err).data && err.status == ST_REFUSED);
	ck_assert(!strstr(err.text, "secret"));
	ck_assert(!first_hit("(a|aa)+[!b]b", subject, 0, &err).data && err.status == ST_LIMIT);
	ck_assert(strstr(err.text, "--max-match-steps"));
}

static const struct {
	const char *pattern, *tail;
	size_t hit; /* its length; SIZE_MAX for a refusal */
} long_runs[] = {
	{ .pattern = "(\\w+\\.)+corp\\.com", .tail = "", .hit = 0 },
	{ .pattern = "(\\w+\\.)+corp\\.com", .tail = " a.corp.com", .hit = 10 },
	{ .pattern = "(\\w+\\.)+corp\\.com", .tail = "..corp.com", .hit = 0 },
	{ .pattern = "(\\w+\\.)+corp\\.com", .tail = ".corp.com", .hit = LONG_RUN + 9 },
	{ .pattern = "(\\w+\\.)+corp\\.com\\b", .tail = ".corp.comb", .hit = 0 },
	{ .pattern = "\\b(\\w+\\.)+corp\\.com", .tail = "..corp.com", .hit = 0 },
	{ .pattern = "\\w+(?=\\.corp)", .tail = "-a.corp", .hit = 1 },
	{ .pattern = "(\\w+\\.|-)+corp\\.com", .tail = "..corp.com", .hit = SIZE_MAX },
	{ .pattern = "\\S+@\\S+\\.(com|org)", .tail = " a@b.org", .hit = 7 },
	{ .pattern = "(?i)[a-z]{2,}_key", .tail = " AB_KEY", .hit = 6 },
	{ .pattern = "(\\w+)\\.\\1", .tail = ".a", .hit = SIZE_MAX },
};

/* Work is counted, so a quadratic search shows as a refusal. */
START_TEST(a_run_of_letters_takes_linear_work_or_is_refused)
{
	static char text[LONG_RUN + 16];
	struct error err;

	memset(text, 'r', LONG_RUN);
	memcpy(text + LONG_RUN, long_runs[_i].tail, strlen(long_runs[_i].tail) + 1);

	struct span hit = first_hit(long_runs[_i].pattern, span_of(text), 0, &err);
	ck_assert_uint_eq(hit.data ? hit.len : SIZE_MAX, long_runs[_i].hit);
	ck_assert(hit.data || strstr(err.text, "--max-match-steps"));
}

static const char *const anywhere[] = { "falcon", "(?i)\\bFALCON|acme", "\\S+@\\S+", "f.l[a-c]",
					"fal\\Kcon" };

START_TEST(a_hit_is_found_at_every_place_and_alignment)
{
	struct limits limits = limits_default();
	struct patterns set = { 0 };
	struct matcher matcher = { 0 };
	struct pattern_hits hits = { 0 };
	struct error err;

	for (size_t i = 0; i < COUNT_OF(anywhere); i++)
		ck_assert(patterns_add(&set, anywhere[i], false, &err));
	ck_assert(patterns_prepare(&set, &err));
	for (size_t len = 8; len < 200; len++) {
		_Alignas(64) uint8_t room[64 + 200];
		bool all = true;

		for (size_t at = 0; at + 8 <= len; at++) {
			struct haystack h = { .bytes = { .data = room + (len + at) % 64,
							 .len = len } };

			mut_fill(mut_part(MUT_OF_ARRAY(room), h.bytes), ' ');
			mut_put(mut_from(mut_part(MUT_OF_ARRAY(room), h.bytes), at),
				span_of("a@falcon"));
			all &= patterns_search(&set, &matcher, &limits, h, &hits, &err) &&
			       hits.len == COUNT_OF(anywhere);
		}
		ck_assert_msg(all, "missed in %zu bytes", len);
	}
	free(hits.at);
	matcher_free(&matcher);
	patterns_free(&set);
}

START_TEST(a_hit_is_found_across_the_pieces_of_a_large_span)
{
	struct buf text = { 0 };
	struct error err;

	ck_assert(buf_reset(&text, 16 * MIB + 100, &err));
	mut_fill(buf_mut(&text), ' ');
	memcpy(text.data + 16 * MIB - 3, "falcon", 6);
	assert_hit("falcon", buf_span(&text), 0, BYTES("falcon"));
	assert_hit("[a-z]{3}", buf_span(&text), 0, BYTES("fal"));
	buf_free(&text);
}

void add_search_tests(TCase *tests)
{
	tcase_add_test(tests, ranges_agree_with_a_bitmap);
	add_table_test(tests, the_first_and_longest_needle_is_found, needle_examples);
	tcase_add_test(tests, needles_of_any_length_agree_with_a_plain_search);
	add_table_test(tests, a_run_of_letters_takes_linear_work_or_is_refused, long_runs);
	tcase_add_test(tests, a_hit_is_found_at_every_place_and_alignment);
	tcase_add_test(tests, a_hit_is_found_across_the_pieces_of_a_large_span);
	tcase_add_test(tests, patterns_keep_to_one_string);
	tcase_add_test(tests, a_long_repetition_outgrows_the_jit_stack_and_still_matches);
	tcase_add_test(tests, bad_and_costly_patterns_are_refused);
}
