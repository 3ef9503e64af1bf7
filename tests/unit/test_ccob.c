/* The MD5 in a compressed bundle's header. */
#include "base/crypto.h"
#include "code/bundle/ccob.h"
#include "unit.h"

START_TEST(the_answers_of_rfc_1321)
{
	const struct span messages[] = { BYTES(""), BYTES("a"), BYTES("abc"),
					 BYTES("message digest") };
	const uint64_t expected[] = { 0xd41d8cd98f00b204u, 0x0cc175b9c0f1b6a8u, 0x900150983cd24fb0u,
				      0xf96b697d7cb7938du };

	for (size_t i = 0; i < COUNT_OF(messages); i++) {
		struct error err;
		uint64_t hash;

		ck_assert(md5_prefix(messages[i], &hash, &err));
		ck_assert_uint_eq(__builtin_bswap64(hash), expected[i]);
	}
}

/* md5sum shows 43434f42 in its first eight bytes. */
#define SPELLS_MAGIC "payload1pfaagjia"

START_TEST(a_hash_that_would_spell_the_magic_is_avoided)
{
	struct ccob like = { .version = 3, .header_len = 32, .stream = { .method = METHOD_ZSTD } };
	struct buf packed = { 0 }, plain = { 0 };
	struct limits limits = limits_default();
	struct codec codec = { 0 };
	struct error err;
	struct ccob ccob;
	uint64_t hash;

	ck_assert(md5_prefix(BYTES(SPELLS_MAGIC), &hash, &err));
	ck_assert(span_has(SPAN_OF_OBJECT(hash), "CCOB"));
	ck_assert(ccob_pack(&codec, &like, BYTES(SPELLS_MAGIC),
			    (struct ccob_fit){ .room = SIZE_MAX }, &packed, &err));
	ck_assert(!span_has(span_from(buf_span(&packed), 1), "CCOB"));
	ck_assert(ccob_parse(buf_span(&packed), &ccob, &err) &&
		  stream_unpack(&codec, &ccob.stream, &limits, &plain, &err));
	ck_assert(md5_prefix(buf_span(&plain), &hash, &err) && hash == ccob.hash);
	assert_span_is(span_string(buf_span(&plain)), SPELLS_MAGIC);
	ck_assert(span_is_zero(span_from(buf_span(&plain), strlen(SPELLS_MAGIC))));
	codec_free(&codec);
	buf_free(&plain);
	buf_free(&packed);
}

void add_ccob_tests(TCase *tests)
{
	tcase_add_test(tests, a_hash_that_would_spell_the_magic_is_avoided);
	tcase_add_test(tests, the_answers_of_rfc_1321);
}
