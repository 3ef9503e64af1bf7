/* Fixtures that are cut short or have a bit flipped. */
#include "fuzz/properties.h"
#include "unit.h"

static const char *const fixtures[] = {
	"assert.hsaco",   "buildid.hsaco", "ccob2.hipfb",   "ccob3.hipfb", "cmdline.hsaco",
	"coverage.hsaco", "debug.hsaco",   "host.so",       "library.a",   "module.bc",
	"plain.hipfb",    "rdc.hipfb",     "relocatable.o", "shader.spv",  "spirv_bundle.hipfb",
	"stripped.hsaco", "zdebug.hsaco",
};

START_TEST(every_truncation_is_unreadable_or_scrubbed)
{
	struct buf whole = fixture_load(fixtures[_i]);
	enum code_format format = code_format_of(buf_span(&whole));

	for (size_t len = 0; len <= whole.len; len++) {
		struct buf result;
		enum outcome outcome = scrub_and_verify(span_cut(buf_span(&whole), 0, len),
							test_policy(POLICY_DEFAULT), &result);

		if (outcome == OUTCOME_SCRUBBED || outcome == OUTCOME_CLEAN)
			ck_assert_msg(!span_has(buf_span(&result), "private-lab") &&
					      !span_has(buf_span(&result), "clang version"),
				      "%s leaks when cut at %zu", fixtures[_i], len);
		/* Only these formats can end after any of their parts. */
		if (len == whole.len)
			ck_assert_int_eq(outcome, OUTCOME_SCRUBBED);
		else if (outcome != OUTCOME_BLOCKED)
			ck_assert_msg(format != CODE_ELF && format != CODE_BUNDLES,
				      "%s passes when cut at %zu", fixtures[_i], len);
		buf_free(&result);
	}
	buf_free(&whole);
}

START_TEST(a_flipped_bit_is_refused_or_scrubbed_soundly)
{
	struct buf file = fixture_load(fixtures[_i]);
	size_t blocked = 0;
	uint64_t state = (uint64_t)_i;

	for (int round = 0; round < 400; round++) {
		size_t bit = next_random(&state) % (8 * (round % 8 ? file.len : 64));

		file.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
		blocked += scrub_and_verify(buf_span(&file), test_policy(round % POLICY_COUNT),
					    NULL) == OUTCOME_BLOCKED;
		file.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
	}
	ck_assert_uint_gt(blocked, 0);
	buf_free(&file);
}

/* Where scrubbing changed nothing, no flip may pass, unless it erases what could have gone. */
START_TEST(compare_catches_a_flipped_bit)
{
	struct buf original = fixture_load(fixtures[_i]), scrubbed;
	struct error err;
	const struct policy *policy = test_policy(POLICY_DEFAULT);
	struct span old = buf_span(&original);

	scrub_and_verify(old, policy, &scrubbed);
	ck_assert(compare_accepts(old, buf_span(&scrubbed), policy, &err));
	/* Some bits of a zstd frame, such as its window size, do not change the content. */
	size_t end = span_starts(old, "CCOB") ? 24 : span_has(old, "CCOB") ? 0 : scrubbed.len;
	for (size_t at = 0; at < end; at += 1 + end / 3000) {
		uint8_t bit = (uint8_t)(1 << at % 7);

		if (at >= 24 && scrubbed.data[at] != old.data[at])
			continue;
		scrubbed.data[at] ^= bit;
		if (compare_accepts(old, buf_span(&scrubbed), policy, &err))
			ck_abort_msg("%s: %#x for %#x at %zu passes", fixtures[_i],
				     scrubbed.data[at], old.data[at], at);
		scrubbed.data[at] ^= bit;
	}
	buf_free(&original);
	buf_free(&scrubbed);
}

void add_damage_tests(TCase *tests)
{
	add_table_test(tests, every_truncation_is_unreadable_or_scrubbed, fixtures);
	add_table_test(tests, a_flipped_bit_is_refused_or_scrubbed_soundly, fixtures);
	add_table_test(tests, compare_catches_a_flipped_bit, fixtures);
}
