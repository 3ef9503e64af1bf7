/* `check --trusted-key`: whether each process is exactly what the key's owner signed. */
#ifndef ENGINE_TRUST_H
#define ENGINE_TRUST_H

#include "capture/layout.h"
#include "capture/signing.h"
#include "engine/content_digest.h"

/* Verifies each process's signature and every digest under it. `result` has its verdict and a
 * row for each of the capture's processes; one that fails gets the reason, and fails the result.
 * `digests` may be zeroed, and is taken if it is needed. */
bool trust_verify(const struct capture *capture, const struct trusted_key *key, unsigned threads,
		  struct file_digests *digests, struct result *result, struct error *err);

#endif
