#include "base/digest.h"

#include "base/text.h"

#include <xxhash.h>

void digest_add(struct digest *digest, struct span bytes)
{
	XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.len, le64(digest->bytes));

	put_le(digest->bytes, 8, hash.low64);
	put_le(digest->bytes + 8, 8, hash.high64 ^ le64(digest->bytes + 8));
}

struct digest digest_of(struct span bytes)
{
	struct digest digest = { { 0 } };

	digest_add(&digest, bytes);
	return digest;
}

void digest_add_number(struct digest *digest, uint64_t number)
{
	uint8_t bytes[8];

	put_le(bytes, sizeof bytes, number);
	digest_add(digest, SPAN_OF_OBJECT(bytes));
}

struct digest_text digest_text(struct digest digest)
{
	struct digest_text out;

	hex_encode(SPAN_OF_OBJECT(digest.bytes), out.text);
	return out;
}
