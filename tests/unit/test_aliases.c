/* Aliases of single identifiers, and of the names in records. */
#include "names/alias.h"
#include "names/renaming.h"
#include "unit.h"

#define LONGEST 24

static const uint8_t zero_key[MAP_KEY_SIZE];

/* Worked out from the SHA-256 that Python's hashlib gives. */
START_TEST(an_alias_follows_from_the_key_and_the_identifier)
{
	uint8_t alias[sizeof "gemm_forward" - 1];
	struct error err;

	ck_assert(alias_candidate(zero_key, BYTES("gemm_forward"), BYTES(""), 0, alias, &err));
	assert_span_is((SPAN_OF_OBJECT(alias)), "z8CBTWxxxxxx");
}

START_TEST(an_alias_that_suits_has_sp3_just_where_its_identifier_does)
{
	uint64_t state = 3;
	size_t suiting = 0;

	for (uint32_t round = 0; round < 2000; round++) {
		uint8_t old[LONGEST], new[LONGEST];
		size_t len = 1 + next_random(&state) % LONGEST;
		struct span identifier = { old, len }, alias = { new, len };
		struct error err;

		for (size_t i = 0; i < len; i++)
			old[i] = (uint8_t) "Ssp3a"[next_random(&state) % 5];
		ck_assert(alias_candidate(zero_key, identifier, BYTES(""), round % 128, new, &err));
		if (!alias_suits(identifier, alias))
			continue;
		suiting++;
		ck_assert_uint_eq(span_find(alias, BYTES("sp3")),
				  span_find(identifier, BYTES("sp3")));
		ck_assert_uint_eq(span_find(alias, BYTES("Sp3")),
				  span_find(identifier, BYTES("Sp3")));
	}
	ck_assert_uint_gt(suiting, 1900);
}

START_TEST(an_identifier_has_one_alias_in_every_name_that_matches)
{
	const struct span names[] = { BYTES("_ZN6falcon4gemmEPf"), BYTES("_ZN6falcon7softmaxEPf"),
				      BYTES("_ZN5other4gemmEPf") };
	struct policy policy = policy_default();
	struct renaming *renaming;
	struct error err;

	ck_assert(patterns_add(&policy.renames, "^falcon::", false, &err));
	ck_assert(renaming_open(&policy, NULL, &renaming, &err));
	for (size_t i = 0; i < COUNT_OF(names); i++)
		ck_assert(renaming_learn_record(renaming, names[i], true, &err));
	ck_assert(renaming_settle(renaming, &err));

	struct span gemm = renaming_record_alias(renaming, names[0]);
	struct span softmax = renaming_record_alias(renaming, names[1]);
	ck_assert(gemm.len == names[0].len && softmax.len == names[1].len);
	ck_assert(span_starts(gemm, "_ZN6") && span_ends(gemm, "EPf"));
	ck_assert(!span_has(gemm, "falcon") && !span_has(gemm, "gemm"));
	ck_assert_mem_eq(gemm.data, softmax.data, strlen("_ZN6falcon"));
	ck_assert_uint_eq(renaming_record_alias(renaming, names[2]).len, 0);
	renaming_close(renaming);
	policy_free(&policy);
}

void add_alias_tests(TCase *tests)
{
	tcase_add_test(tests, an_alias_follows_from_the_key_and_the_identifier);
	tcase_add_test(tests, an_alias_that_suits_has_sp3_just_where_its_identifier_does);
	tcase_add_test(tests, an_identifier_has_one_alias_in_every_name_that_matches);
}
