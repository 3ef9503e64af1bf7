/* What must hold for any input. The fuzz targets and the unit tests share these checks, which
 * abort with a message when one fails. */
#ifndef FUZZ_PROPERTIES_H
#define FUZZ_PROPERTIES_H

#include "code/code.h"
#include "policy/policy.h"

#define require(condition) ((condition) ? (void)0 : violated(#condition, __FILE__, __LINE__))
_Noreturn void violated(const char *what, const char *file, int line);

/* libFuzzer's entry point. Returning -1 keeps an input out of the corpus. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { POLICY_DEFAULT, POLICY_THOROUGH, POLICY_KEEP_PATHS, POLICY_KEEP_DEBUG, POLICY_COUNT };
const struct policy *test_policy(unsigned which);

/* A copy with no slack behind it, so that AddressSanitizer sees a read past the end. */
struct buf exact_copy(const uint8_t *data, size_t size);
bool any_blocks(const struct findings *found);

bool compare_accepts(struct span original, struct span scrubbed, const struct policy *policy,
		     struct error *err);

enum outcome { OUTCOME_REFUSED, OUTCOME_BLOCKED, OUTCOME_SCRUBBED, OUTCOME_CLEAN };

/* Scrubs a copy of a code file. Unless that is refused or blocked, a second pass must find nothing
 * and change no byte, the instructions must be as they were, and `compare` must agree.
 * `result_ret` may be NULL. */
enum outcome scrub_and_verify(struct span input, const struct policy *policy,
			      struct buf *result_ret);
/* The body of a target for the formats in a set of 1 << enum code_format. */
int fuzz_code(const uint8_t *data, size_t size, unsigned formats);

#endif
