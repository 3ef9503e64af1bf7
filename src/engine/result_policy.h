/* A policy names events as the input numbers them. A result that has lost some numbers them anew.
 */
#ifndef ENGINE_RESULT_POLICY_H
#define ENGINE_RESULT_POLICY_H

#include "engine/index.h"

/* The policy that says the same of the result of `input`. It shares the original's memory, so it
 * needs result_policy_free either way, and not policy_free. */
bool result_policy_make(const struct policy *original, const struct index *input,
			struct policy *policy_ret, struct error *err);
void result_policy_free(struct policy *policy);

/* The cut of the one log that is numbered anew, or NULL. */
const struct log_cut *renumbering_of(const struct index *index);

#endif
