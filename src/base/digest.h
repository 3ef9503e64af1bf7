/* A fast hash of 128 bits, to recognise equal things. It hides no secret. */
#ifndef BASE_DIGEST_H
#define BASE_DIGEST_H

#include "base/span.h"

struct digest {
	uint8_t bytes[16];
};

static inline bool digests_equal(struct digest a, struct digest b)
{
	return memcmp(&a, &b, sizeof a) == 0;
}

struct digest digest_of(struct span bytes);
/* Chains `bytes` onto a digest. */
void digest_add(struct digest *digest, struct span bytes);
void digest_add_number(struct digest *digest, uint64_t number);

struct digest_text {
	char text[33];
};
struct digest_text digest_text(struct digest digest);

#endif
