/* Describes the policy in force for reports. Only --show-values shows its patterns. */
#ifndef CLI_STATE_POLICY_H
#define CLI_STATE_POLICY_H

#include "cli/options.h"
#include "result/stated_policy.h"

/* `stated_ret` points into the options, and needs stated_policy_free either way. */
bool policy_state(const struct options *options, struct stated_policy *stated_ret,
		  struct error *err);
/* Notes which acceptances and which patterns to rename have been used so far. */
void policy_state_uses(const struct options *options, struct stated_policy *stated);
void stated_policy_free(struct stated_policy *stated);

#endif
