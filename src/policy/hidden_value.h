/* Stands for a found value in a policy file without revealing it: its length, and a salted digest
 * that is slow to compute, so that guesses are costly and no table of them serves two files. */
#ifndef POLICY_HIDDEN_VALUE_H
#define POLICY_HIDDEN_VALUE_H

#include "findings/finding.h"

struct hidden_value {
	uint64_t len;
	struct digest salt, digest;
};

struct hidden_value_text {
	char text[96]; /* LENGTH:SALT:DIGEST */
};

bool hidden_value_parse(const char *text, struct hidden_value *hidden_ret, struct error *err);
struct hidden_value_text hidden_value_text(const struct hidden_value *hidden);

/* Remembers the slow digests, since one value turns up in hundreds of images. Threads share it. */
struct digest_cache;

/* Creates *cache, unless it exists. */
bool digest_cache_make(struct digest_cache **cache, struct error *err);
/* The salted scrypt digest of a value. `quick` is the value's digest_of. */
bool digest_slowly(struct digest_cache *cache, struct digest salt, struct digest quick,
		   struct digest *digest_ret, struct error *err);
void digest_cache_free(struct digest_cache *cache);

#endif
