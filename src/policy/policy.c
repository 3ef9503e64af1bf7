#include "policy/policy.h"

const char *const buffer_mode_words[] = {
	[BUFFERS_AUTO] = "auto", [BUFFERS_SKIP] = "skip", [BUFFERS_SCAN] = "scan", NULL
};

struct policy policy_default(void)
{
	return (struct policy){ .rules = { .keep = KIND_BIT(KIND_BUILD_ID),
					   .limits = limits_default() },
				.renames.choose_names = true };
}

void policy_free(struct policy *policy)
{
	patterns_free(&policy->rules.patterns);
	patterns_free(&policy->renames);
	free(policy->cut.processes.at);
	acceptances_free(&policy->acceptances);
	arena_free(&policy->text);
}
