/* The digests and the signature that the formats prescribe, from libcrypto. */
#ifndef BASE_CRYPTO_H
#define BASE_CRYPTO_H

#include "base/error.h"
#include "base/span.h"

#define SHA256_SIZE 32
#define SEED_SIZE 32
#define PUBLIC_KEY_SIZE 32
#define SIGNATURE_SIZE 64

/* The first 8 bytes of the MD5, read as a little-endian number: LLVM's usual short hash. */
bool md5_prefix(struct span bytes, uint64_t *hash_ret, struct error *err);

struct sha256 {
	void *state;   /* NULL until it is started */
	uint64_t size; /* of all that was added */
};

struct sha256_text {
	char text[2 * SHA256_SIZE + 1];
};

struct sha256_text sha256_text(const uint8_t digest[SHA256_SIZE]);

bool sha256_start(struct sha256 *hash, struct error *err);
bool sha256_add(struct sha256 *hash, struct span bytes, struct error *err);
bool sha256_finish(struct sha256 *hash, uint8_t digest_ret[SHA256_SIZE], struct error *err);
/* For a stream that passes by: adds the bytes only if the hash was started. */
bool sha256_tap(struct sha256 *hash, struct span bytes, struct error *err);
void sha256_free(struct sha256 *hash);

/* Fills `digest` by scrypt with N = 2048, r = 8 and p = 1, which policy files depend on. */
bool scrypt_digest(struct span secret, struct span salt, struct mut_span digest, struct error *err);

bool ed25519_public_key(const uint8_t seed[SEED_SIZE], uint8_t key_ret[PUBLIC_KEY_SIZE],
			struct error *err);
bool ed25519_sign(const uint8_t seed[SEED_SIZE], struct span message,
		  uint8_t signature_ret[SIGNATURE_SIZE], struct error *err);
bool ed25519_verify(const uint8_t key[PUBLIC_KEY_SIZE], struct span message,
		    const uint8_t signature[SIGNATURE_SIZE], bool *holds_ret, struct error *err);

#endif
