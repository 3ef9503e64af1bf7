#include "base/crypto.h"

#include "base/activity.h"
#include "base/spill.h"
#include "base/text.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <pthread.h>

/* A library context of our own reads no system configuration. That keeps MD5, which is only a
 * checksum here, available where the system is in FIPS mode. */
static OSSL_LIB_CTX *library;
static EVP_MD *md5, *sha256;

static void load(void)
{
	if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL) ||
	    !(library = OSSL_LIB_CTX_new()))
		return;
	md5 = EVP_MD_fetch(library, "MD5", "-fips");
	sha256 = EVP_MD_fetch(library, "SHA256", NULL);
}

static bool loaded(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	return md5 && sha256;
}

static bool crypto_failed(const char *what, struct error *err)
{
	return fail(err, ST_SYSTEM, "libcrypto cannot compute %s (out of memory?)", what);
}

bool md5_prefix(struct span bytes, uint64_t *hash_ret, struct error *err)
{
	EVP_MD_CTX *state = loaded() ? EVP_MD_CTX_new() : NULL;
	uint8_t digest[16];
	bool ok = state && EVP_DigestInit_ex(state, md5, NULL);

	spill_each(step, bytes) {
		if (!ok || activity_interrupted())
			break;
		ok = EVP_DigestUpdate(state, step.data, step.len);
	}
	ok = ok && EVP_DigestFinal_ex(state, digest, NULL);
	EVP_MD_CTX_free(state);
	if (!ok)
		return crypto_failed("MD5", err);
	*hash_ret = le64(digest);
	return activity_continue(err);
}

bool sha256_start(struct sha256 *hash, struct error *err)
{
	hash->size = 0;
	hash->state = loaded() ? EVP_MD_CTX_new() : NULL;
	return (hash->state && EVP_DigestInit_ex(hash->state, sha256, NULL)) ||
	       crypto_failed("SHA-256", err);
}

bool sha256_add(struct sha256 *hash, struct span bytes, struct error *err)
{
	hash->size += bytes.len;
	return EVP_DigestUpdate(hash->state, bytes.data, bytes.len) ||
	       crypto_failed("SHA-256", err);
}

bool sha256_finish(struct sha256 *hash, uint8_t digest_ret[SHA256_SIZE], struct error *err)
{
	return EVP_DigestFinal_ex(hash->state, digest_ret, NULL) || crypto_failed("SHA-256", err);
}

bool sha256_tap(struct sha256 *hash, struct span bytes, struct error *err)
{
	return hash->state ? sha256_add(hash, bytes, err) : true;
}

struct sha256_text sha256_text(const uint8_t digest[SHA256_SIZE])
{
	struct sha256_text digits;

	hex_encode((struct span){ digest, SHA256_SIZE }, digits.text);
	return digits;
}

void sha256_free(struct sha256 *hash)
{
	EVP_MD_CTX_free(hash->state);
	hash->state = NULL;
}

bool ed25519_public_key(const uint8_t seed[SEED_SIZE], uint8_t key_ret[PUBLIC_KEY_SIZE],
			struct error *err)
{
	if (!loaded())
		return crypto_failed("Ed25519", err);

	EVP_PKEY *key = EVP_PKEY_new_raw_private_key_ex(library, "ED25519", NULL, seed, SEED_SIZE);
	size_t len = PUBLIC_KEY_SIZE;
	bool ok = key && EVP_PKEY_get_raw_public_key(key, key_ret, &len) == 1;

	EVP_PKEY_free(key);
	return ok || crypto_failed("Ed25519", err);
}

bool ed25519_sign(const uint8_t seed[SEED_SIZE], struct span message,
		  uint8_t signature_ret[SIGNATURE_SIZE], struct error *err)
{
	if (!loaded())
		return crypto_failed("Ed25519", err);

	EVP_PKEY *key = EVP_PKEY_new_raw_private_key_ex(library, "ED25519", NULL, seed, SEED_SIZE);
	EVP_MD_CTX *state = EVP_MD_CTX_new();
	size_t len = SIGNATURE_SIZE;
	bool ok = key && state &&
		  EVP_DigestSignInit_ex(state, NULL, NULL, library, NULL, key, NULL) == 1 &&
		  EVP_DigestSign(state, signature_ret, &len, message.data, message.len) == 1;

	EVP_MD_CTX_free(state);
	EVP_PKEY_free(key);
	return ok || crypto_failed("Ed25519", err);
}

bool ed25519_verify(const uint8_t key[PUBLIC_KEY_SIZE], struct span message,
		    const uint8_t signature[SIGNATURE_SIZE], bool *holds_ret, struct error *err)
{
	if (!loaded())
		return crypto_failed("Ed25519", err);

	EVP_PKEY *public_key =
		EVP_PKEY_new_raw_public_key_ex(library, "ED25519", NULL, key, PUBLIC_KEY_SIZE);
	EVP_MD_CTX *state = EVP_MD_CTX_new();
	bool ok = public_key && state &&
		  EVP_DigestVerifyInit_ex(state, NULL, NULL, library, NULL, public_key, NULL) == 1;

	*holds_ret = false;
	if (ok)
		*holds_ret = EVP_DigestVerify(state, signature, SIGNATURE_SIZE, message.data,
					      message.len) == 1;
	EVP_MD_CTX_free(state);
	EVP_PKEY_free(public_key);
	return ok || crypto_failed("Ed25519", err);
}

bool scrypt_digest(struct span secret, struct span salt, struct mut_span digest, struct error *err)
{
	return (loaded() &&
		EVP_PBE_scrypt_ex((const char *)secret.data, secret.len, salt.data, salt.len, 2048,
				  8, 1, 0, digest.data, digest.len, library, NULL)) ||
	       crypto_failed("scrypt", err);
}
