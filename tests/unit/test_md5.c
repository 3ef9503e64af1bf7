/* MD5 in lanes, against the RFC's answers and libcrypto's, and the bundles that it seals. */
#include "base/crypto.h"
#include "base/md5_lanes.h"
#include "code/bundle/ccob.h"
#include "code/bundle/sealer.h"
#include "unit.h"

#define LONGEST 300

/* Messages of different lengths start together, and each is read off as it ends. */
static void hash_together(const struct span messages[MD5_LANES], uint64_t hashes_ret[MD5_LANES])
{
	uint8_t padded[MD5_LANES][LONGEST + MD5_PADDING_MOST] = { { 0 } };
	size_t lengths[MD5_LANES];
	struct md5_lanes md5;

	for (size_t i = 0; i < MD5_LANES; i++) {
		memcpy(padded[i], messages[i].data, messages[i].len);
		lengths[i] =
			messages[i].len + md5_pad(messages[i].len, padded[i] + messages[i].len);
		md5_lanes_start(&md5, i);
	}
	for (size_t at = 0; at + MD5_BLOCK <= sizeof padded[0]; at += MD5_BLOCK) {
		const uint8_t *data[MD5_LANES];

		for (size_t i = 0; i < MD5_LANES; i++)
			data[i] = padded[i] + at;
		md5_lanes_add(&md5, data, MD5_BLOCK);
		for (size_t i = 0; i < MD5_LANES; i++)
			if (lengths[i] == at + MD5_BLOCK)
				hashes_ret[i] = md5_lanes_prefix(&md5, i);
	}
}

START_TEST(the_answers_of_rfc_1321)
{
	const struct span messages[] = { BYTES(""), BYTES("a"), BYTES("abc"),
					 BYTES("message digest") };
	const uint64_t expected[] = { 0xd41d8cd98f00b204u, 0x0cc175b9c0f1b6a8u, 0x900150983cd24fb0u,
				      0xf96b697d7cb7938du };
	uint64_t hashes[MD5_LANES] = { 0 };

	hash_together(messages, hashes);
	for (size_t i = 0; i < MD5_LANES; i++)
		ck_assert_uint_eq(__builtin_bswap64(hashes[i]), expected[i]);
}

START_TEST(every_length_in_every_lane_agrees_with_libcrypto)
{
	uint8_t noise[LONGEST + MD5_LANES];
	uint64_t state = 11;

	for (size_t i = 0; i < sizeof noise; i++)
		noise[i] = (uint8_t)next_random(&state);
	for (size_t len = 0; len < LONGEST; len++) {
		struct span messages[MD5_LANES];
		uint64_t hashes[MD5_LANES] = { 0 }, expected;
		struct error err;

		for (size_t i = 0; i < MD5_LANES; i++)
			messages[i] =
				(struct span){ .data = noise + i, .len = (len + 71 * i) % LONGEST };
		hash_together(messages, hashes);
		for (size_t i = 0; i < MD5_LANES; i++) {
			ck_assert(md5_prefix(messages[i], &expected, &err));
			ck_assert_uint_eq(hashes[i], expected);
		}
	}
}

/* A bundle can be longer than a count of bits in 32 bits allows. */
START_TEST(the_padding_holds_a_length_of_64_bits)
{
	uint8_t padding[MD5_PADDING_MOST];

	ck_assert_uint_eq(md5_pad(5 * GIB + 56, padding), MD5_PADDING_MOST);
	ck_assert_uint_eq(le64(padding + MD5_BLOCK), 42949673408u);
}

/* md5sum shows 43434f42 in its first eight bytes. */
#define SPELLS_MAGIC "payload1pfaagjia"

static bool keep_sealed(void *context, size_t tag, struct span bundle, struct error *err)
{
	(void)tag;
	return buf_append(context, bundle, err);
}

static struct buf packed_and_sealed(struct span payload, size_t seal_room)
{
	struct ccob like = { .version = 3, .header_len = 32, .stream = { .method = METHOD_ZSTD } };
	struct buf packed = { 0 }, sealed = { 0 };
	struct sealer sealer = { .deliver = keep_sealed, .context = &sealed };
	struct codec codec = { 0 };
	struct error err;
	bool unsealed;

	ck_assert(ccob_pack(&codec, &like, payload,
			    (struct ccob_fit){ .room = SIZE_MAX, .seal_room = seal_room }, &packed,
			    &unsealed, &err));
	codec_free(&codec);
	ck_assert(unsealed == (seal_room != 0));
	if (!unsealed)
		return packed;
	ck_assert(sealer_add(&sealer, buf_span(&packed), 0, &err) && sealer_finish(&sealer, &err));
	sealer_free(&sealer);
	buf_free(&packed);
	return sealed;
}

START_TEST(a_hash_that_would_spell_the_magic_is_avoided)
{
	struct buf now = packed_and_sealed(BYTES(SPELLS_MAGIC), 0), plain = { 0 };
	struct buf later = packed_and_sealed(BYTES(SPELLS_MAGIC), GIB);
	struct limits limits = limits_default();
	struct codec codec = { 0 };
	struct error err;
	struct ccob ccob;
	uint64_t hash;

	ck_assert(md5_prefix(BYTES(SPELLS_MAGIC), &hash, &err));
	ck_assert(span_has((struct span){ .data = (uint8_t *)&hash, .len = sizeof hash }, "CCOB"));
	ck_assert(span_equal(buf_span(&now), buf_span(&later)));
	ck_assert(!span_has(span_from(buf_span(&now), 1), "CCOB"));
	ck_assert(ccob_parse(buf_span(&now), &ccob, &err) &&
		  stream_unpack(&codec, &ccob.stream, &limits, &plain, &err));
	ck_assert(md5_prefix(buf_span(&plain), &hash, &err) && hash == ccob.hash);
	assert_span_is(span_string(buf_span(&plain)), SPELLS_MAGIC);
	ck_assert(span_is_zero(span_from(buf_span(&plain), strlen(SPELLS_MAGIC))));
	codec_free(&codec);
	buf_free(&plain);
	buf_free(&now);
	buf_free(&later);
}

void add_md5_tests(TCase *tests)
{
	tcase_add_test(tests, a_hash_that_would_spell_the_magic_is_avoided);
	tcase_add_test(tests, the_answers_of_rfc_1321);
	tcase_add_test(tests, every_length_in_every_lane_agrees_with_libcrypto);
	tcase_add_test(tests, the_padding_holds_a_length_of_64_bits);
}
