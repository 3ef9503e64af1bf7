#include "policy/policy.h"

const char *const buffer_mode_words[] = {
	[BUFFERS_AUTO] = "auto", [BUFFERS_SKIP] = "skip", [BUFFERS_SCAN] = "scan", NULL
};

struct policy policy_default(void)
{
	return (struct policy){ .rules = { .keep = KIND_BIT(KIND_BUILD_ID),
					   .limits = limits_default() } };
}

struct acceptance *policy_acceptance(const struct policy *policy, const struct image *image,
				     enum kind kind)
{
	struct acceptance *found = acceptance_of_fingerprint(&policy->acceptances, kind,
							     image_fingerprint(image, kind));

	return found && !found->lapsed ? found : NULL;
}

void policy_free(struct policy *policy)
{
	patterns_free(&policy->rules.patterns);
	patterns_free(&policy->renames);
	free(policy->cut.processes.at);
	acceptances_free(&policy->acceptances);
	arena_free(&policy->text);
}
