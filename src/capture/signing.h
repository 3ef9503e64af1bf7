/* HRR's signature: hrr.manifest lists the SHA-256 of each file in a process folder, and hrr.sig
 * is the Ed25519 signature of that list. */
#ifndef CAPTURE_SIGNING_H
#define CAPTURE_SIGNING_H

#include "base/crypto.h"
#include "capture/layout.h"
#include "store/reader.h"

#define SIGNED_LIST_MOST (256 * MIB)

struct trusted_key {
	uint8_t bytes[PUBLIC_KEY_SIZE];
};

struct signing_key {
	uint8_t seed[SEED_SIZE];
	struct trusted_key public_half;
};

bool signing_key_load(const char *path, struct signing_key *key_ret, struct error *err);
bool trusted_key_load(const char *path, struct trusted_key *key_ret, struct error *err);
/* The path as it stands in the signed list of the process in `folder`. NULL if the list does not
 * cover that entry. */
const char *signed_path(const char *folder, const char *path, enum entry_type type);
static inline const char *signed_entry_path(const struct process *process,
					    const struct entry *entry)
{
	return entry->outside ? NULL : signed_path(process->folder, entry->path, entry->type);
}

bool signing_digest(const struct reader *reader, uint8_t digest_ret[SHA256_SIZE],
		    struct error *err);
bool signing_digest_entry(const struct tree *tree, const struct entry *entry,
			  uint8_t digest_ret[SHA256_SIZE], struct error *err);
/* Appends one line. Paths must come in byte order. */
bool signed_list_add(struct buf *list, const uint8_t digest[SHA256_SIZE], const char *path,
		     struct error *err);
/* Takes the next line off a list. False if there is none or it is malformed. */
bool signed_list_next(struct span *list, uint8_t digest_ret[SHA256_SIZE], struct span *path_ret);

#endif
