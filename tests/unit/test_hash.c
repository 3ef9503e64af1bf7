/* The content hash that names stored files. */
#include "capture/hash.h"
#include "unit.h"

static void assert_hash(struct span bytes, const char *name)
{
	struct hash_name computed = hash_name(content_hash(bytes));
	struct hash parsed;

	ck_assert_str_eq(computed.text, name);
	ck_assert(hash_parse(span_of(name), &parsed));
	ck_assert_int_eq(hash_order(parsed, content_hash(bytes)), 0);
}

/* The first halves of the first three are the published test vectors of FNV-1a-64. */
START_TEST(known_answers)
{
	static uint8_t zeros[1 << 20];
	uint8_t counting[256];

	for (size_t i = 0; i < sizeof counting; i++)
		counting[i] = (uint8_t)i;
	assert_hash(BYTES(""), "cbf29ce48422232500000100000001b3");
	assert_hash(BYTES("a"), "af63dc4c8601ec8c61c4bcf88623f95a");
	assert_hash(BYTES("foobar"), "85944171f73967e835d21c5005f057e8");
	assert_hash(SPAN_OF_OBJECT(counting), "4242dc5249c33625042cd2895c50ddb3");
	assert_hash(SPAN_OF_OBJECT(zeros), "a96777069d6223257392e1ade94001b3");
}

START_TEST(skipping_zeros_gives_the_bytewise_hash)
{
	uint64_t state = 7;

	for (int round = 0; round < 200; round++) {
		uint8_t bytes[10000] = { 0 };
		size_t len = 1 + next_random(&state) % sizeof bytes;
		struct hash expected = { 0xcbf29ce484222325u, 0x100000001b3u };

		for (int i = 0; i < round * round / 50; i++)
			bytes[next_random(&state) % len] = (uint8_t)i;
		for (size_t i = 0; i < len; i++)
			expected = (struct hash){ (expected.lo ^ bytes[i]) * 0x100000001b3u,
						  (expected.hi ^ bytes[i]) * 0xcbf29ce484222325u };
		ck_assert_int_eq(hash_order(content_hash((struct span){ bytes, len }), expected),
				 0);
	}
}

START_TEST(only_replays_spelling_is_a_name)
{
	struct hash hash;

	ck_assert(!hash_parse(BYTES("CBF29CE48422232500000100000001B3"), &hash));
	ck_assert(!hash_parse(BYTES("cbf29ce48422232500000100000001b"), &hash));
	ck_assert(!hash_parse(BYTES("cbf29ce48422232500000100000001bg"), &hash));
}

void add_hash_tests(TCase *tests)
{
	tcase_add_test(tests, known_answers);
	tcase_add_test(tests, skipping_zeros_gives_the_bytewise_hash);
	tcase_add_test(tests, only_replays_spelling_is_a_name);
}
