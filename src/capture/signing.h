/* HRR's signature: hrr.manifest lists the SHA-256 of each file in a process folder, and hrr.sig
 * is the Ed25519 signature of that list. */
#ifndef CAPTURE_SIGNING_H
#define CAPTURE_SIGNING_H

#include "base/crypto.h"
#include "store/reader.h"

#define SIGNED_LIST_MOST (256 * MIB)

struct signing_key {
	uint8_t seed[SEED_SIZE];
};

bool signing_key_load(const char *path, struct signing_key *key_ret, struct error *err);
bool signing_digest(const struct reader *reader, uint8_t digest_ret[SHA256_SIZE],
		    struct error *err);
/* Appends one line. Paths must come in byte order. */
bool signed_list_add(struct buf *list, const uint8_t digest[SHA256_SIZE], const char *path,
		     struct error *err);
/* Takes the next line off a list. False if there is none or it is malformed. */
bool signed_list_next(struct span *list, uint8_t digest_ret[SHA256_SIZE], struct span *path_ret);

#endif
