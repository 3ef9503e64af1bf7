#include "findings/origin.h"

#include "base/crypto.h"

bool code_tag_of(struct digest code_hash, struct digest *tag_ret, struct error *err)
{
	struct sha256 hash = { 0 };
	uint8_t digest[SHA256_SIZE] = { 0 };
	bool ok = sha256_start(&hash, err) && sha256_add(&hash, SPAN_OF_OBJECT(code_hash), err) &&
		  sha256_finish(&hash, digest, err);

	sha256_free(&hash);
	memcpy(tag_ret->bytes, digest, sizeof tag_ret->bytes);
	return ok;
}
