#include "capture/hash.h"

#include "base/spill.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* FNV-1a's constants. The second lane swaps their roles. */
#define BASIS 0xcbf29ce484222325u
#define PRIME 0x100000001b3u
#define WORD 8

static uint64_t power(uint64_t base, size_t exponent)
{
	uint64_t result = 1;

	for (; exponent; exponent >>= 1, base *= base)
		result *= exponent & 1 ? base : 1;
	return result;
}

struct hash hash_of_zeros(uint64_t len)
{
	return (struct hash){ BASIS * power(PRIME, len), PRIME * power(BASIS, len) };
}

struct hash content_hash(struct span bytes)
{
	struct hash hash = hash_of_zeros(0);

	spill_each(step, bytes)
		hash = hash_continue(hash, step);
	return hash;
}

struct hash hash_continue(struct hash so_far, struct span bytes)
{
	uint64_t lo = so_far.lo, hi = so_far.hi;

	for (size_t at = 0; at < bytes.len;) {
		size_t len = min_size(WORD, bytes.len - at);

		/* A zero byte only multiplies, so a run of them is one multiplication by a power.
		 * Most of a scrubbed file is such runs. */
		if (len == WORD && le64(bytes.data + at) == 0) {
			len = span_zeros(span_from(bytes, at));
			lo *= power(PRIME, len);
			hi *= power(BASIS, len);
			at += len;
			continue;
		}
		for (len += at; at < len; at++) {
			lo = (lo ^ bytes.data[at]) * PRIME;
			hi = (hi ^ bytes.data[at]) * BASIS;
		}
	}
	return (struct hash){ lo, hi };
}

struct hash_name hash_name(struct hash hash)
{
	struct hash_name name;

	snprintf(name.text, sizeof name.text, "%016" PRIx64 "%016" PRIx64, hash.lo, hash.hi);
	return name;
}

bool hash_parse(struct span text, struct hash *hash_ret)
{
	uint8_t bytes[HASH_SIZE];

	if (text.len != 2 * HASH_SIZE || !hex_decode(text, bytes))
		return false;
	*hash_ret =
		(struct hash){ __builtin_bswap64(le64(bytes)), __builtin_bswap64(le64(bytes + 8)) };
	return span_is(text, hash_name(*hash_ret).text);
}
