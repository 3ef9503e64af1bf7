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

void policy_forget_events(struct policy *policy)
{
	policy->cut.events.len = policy->kept_data.parts.len = 0;
	policy->kept_data.is_everything = true;
}

void cut_free(struct cut *cut)
{
	free(cut->processes.at);
	free(cut->events.at);
}

void policy_free(struct policy *policy)
{
	patterns_free(&policy->rules.patterns);
	patterns_free(&policy->renames);
	cut_free(&policy->cut);
	free(policy->kept_data.parts.at);
	acceptances_free(&policy->acceptances);
	arena_free(&policy->text);
}
