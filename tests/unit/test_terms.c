/* Sorted terms, against a plain search of every one. */
#include "base/terms.h"
#include "unit.h"

#define TERM_COUNT 40
#define LONGEST 9
#define HEAD 4

static struct span random_text(uint8_t *room, size_t most, uint64_t *state)
{
	struct span text = { room, next_random(state) % (most + 1) };

	for (size_t i = 0; i < text.len; i++)
		room[i] = (uint8_t) "ab"[next_random(state) % 2];
	return text;
}

static size_t shared(struct span a, struct span b)
{
	size_t len = 0;

	while (len < a.len && len < b.len && a.data[len] == b.data[len])
		len++;
	return len;
}

static void assert_lookups_agree(const struct terms *terms, struct span text)
{
	size_t starting = 0, most_shared = 0, prefixes = 0;

	vec_each(term, terms) {
		size_t len = shared(term->text, text);

		starting += len == text.len;
		prefixes += len == term->text.len;
		most_shared = max_size(most_shared, len);
	}
	ck_assert_uint_eq(terms_starting(terms, text).len, starting);
	ck_assert_uint_eq(terms_shared(terms, text), most_shared);
	for (const struct term *term = terms_longest(terms, text); term; term = term->shorter) {
		ck_assert_uint_eq(shared(term->text, text), term->text.len);
		prefixes--;
	}
	ck_assert_uint_eq(prefixes, 0);
}

static size_t first_place(const struct terms *terms, struct span text)
{
	for (size_t at = 0; at < text.len; at++)
		vec_each(term, terms)
			if (term->text.len >= HEAD &&
			    shared(term->text, span_from(text, at)) == term->text.len)
				return at;
	return SIZE_MAX;
}

START_TEST(every_lookup_of_terms_agrees_with_a_plain_search)
{
	uint64_t state = 23;

	for (size_t round = 0; round < 200; round++) {
		uint8_t texts[TERM_COUNT][LONGEST], room[2 * LONGEST];
		struct terms terms = { 0 };
		struct error err;

		for (size_t i = 0; i < round % TERM_COUNT; i++)
			ck_assert(vec_push(
				&terms, &err,
				(struct term){ .text = random_text(texts[i], LONGEST, &state) }));
		ck_assert(terms_finish(&terms, HEAD, &err));
		for (size_t i = 0; i < 50; i++) {
			struct span text = random_text(room, sizeof room, &state);
			size_t at = 0;

			assert_lookups_agree(&terms, text);
			ck_assert_uint_eq(terms_next(&terms, text, &at) ? at : SIZE_MAX,
					  first_place(&terms, text));
		}
		terms_free(&terms);
	}
}

void add_term_tests(TCase *tests)
{
	tcase_add_test(tests, every_lookup_of_terms_agrees_with_a_plain_search);
}
