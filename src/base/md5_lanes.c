/* RFC 1321 in the compiler's generic vectors, which become SSE2, NEON or plain integers. */
#include "base/md5_lanes.h"

typedef uint32_t words __attribute__((vector_size(4 * MD5_LANES)));

/* The whole part of 2^32 * |sin(step + 1)|. */
static const uint32_t sines[64] = {
	0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
	0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
	0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
	0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
	0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
	0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
	0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
	0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
	0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
	0xeb86d391
};
static const uint8_t rotations[4][4] = {
	{ 7, 12, 17, 22 }, { 5, 9, 14, 20 }, { 4, 11, 16, 23 }, { 6, 10, 15, 21 }
};
/* Each round goes through the block's words in an order of its own. */
static const uint8_t first_word[4] = { 0, 1, 5, 0 }, word_stride[4] = { 1, 5, 3, 7 };

void md5_lanes_start(struct md5_lanes *md5, size_t lane)
{
	static const uint32_t initial[4] = { 0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476 };

	for (size_t i = 0; i < 4; i++)
		md5->state[i][lane] = initial[i];
}

/* `b` is the newest value, so each form is the one that needs it last. */
static inline words mix(size_t round, words sum, words b, words c, words d)
{
#ifdef __SSE2__
	/* Keeps the compiler from moving the additions in `sum` behind those that wait for `b`. */
	__asm__("" : "+x"(sum));
#endif
	switch (round) {
	case 0:
		return sum + (d ^ (b & (c ^ d)));
	case 1:
		return sum + (c & ~d) + (b & d);
	case 2:
		return sum + (b ^ (c ^ d));
	default:
		return sum + (c ^ (b | ~d));
	}
}

static inline void add_block(words state[4], const words block[16])
{
	words a = state[0], b = state[1], c = state[2], d = state[3];

#pragma GCC unroll 64
	for (size_t step = 0; step < 64; step++) {
		size_t round = step / 16;
		unsigned by = rotations[round][step % 4];
		words word = block[(first_word[round] + word_stride[round] * step) % 16];
		words sum = mix(round, a + word + sines[step], b, c, d);

		a = d;
		d = c;
		c = b;
		b += sum << by | sum >> (32 - by);
	}
	state[0] += a;
	state[1] += b;
	state[2] += c;
	state[3] += d;
}

void md5_lanes_add(struct md5_lanes *md5, const uint8_t *const data[MD5_LANES], size_t len)
{
	words state[4], block[16];

	assert(len % MD5_BLOCK == 0);
	memcpy(state, md5->state, sizeof state);
	for (size_t at = 0; at < len; at += MD5_BLOCK) {
#pragma GCC unroll 16
		for (size_t i = 0; i < 16; i++)
			block[i] =
				(words){ le32(data[0] + at + 4 * i), le32(data[1] + at + 4 * i),
					 le32(data[2] + at + 4 * i), le32(data[3] + at + 4 * i) };
		add_block(state, block);
	}
	memcpy(md5->state, state, sizeof state);
}

size_t md5_pad(uint64_t message_len, uint8_t padding_ret[MD5_PADDING_MOST])
{
	size_t len = align_up(message_len + 1 + 8, MD5_BLOCK) - message_len;

	memset(padding_ret, 0, len);
	padding_ret[0] = 0x80;
	put_le(padding_ret + len - 8, 8, 8 * message_len);
	return len;
}

uint64_t md5_lanes_prefix(const struct md5_lanes *md5, size_t lane)
{
	return md5->state[0][lane] | (uint64_t)md5->state[1][lane] << 32;
}
