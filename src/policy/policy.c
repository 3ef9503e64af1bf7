#include "policy/policy.h"

struct policy policy_default(void)
{
	return (struct policy){ { .keep = KIND_BIT(KIND_BUILD_ID), .limits = limits_default() } };
}

bool choices_add(struct choices *choices, const char *name, bool remove, struct error *err)
{
	enum kind kind;

	if (!kind_parse(name, &kind, err))
		return false;
	if (remove && !kind_table[kind].removable)
		return fail(err, ST_REFUSED, "'%s' has no removal; it can only be kept", name);
	*(remove ? &choices->remove : &choices->keep) |= KIND_BIT(kind);
	return !(choices->keep & choices->remove) ||
	       fail(err, ST_REFUSED, "'%s' cannot be both kept and removed", name);
}

void policy_choose(struct policy *policy, struct choices choices)
{
	policy->rules.keep = (policy->rules.keep & ~choices.remove) | choices.keep;
	policy->rules.remove = (policy->rules.remove & ~choices.keep) | choices.remove;
}

struct acceptance *policy_acceptance(const struct policy *policy, const struct image *image,
				     enum kind kind)
{
	struct digest fingerprint = image_fingerprint(image, kind);

	vec_each(acceptance, &policy->acceptances)
		if (acceptance->kind == kind &&
		    memcmp(&acceptance->fingerprint, &fingerprint, sizeof fingerprint) == 0)
			return acceptance;
	return NULL;
}

void policy_free(struct policy *policy)
{
	patterns_free(&policy->rules.patterns);
	patterns_free(&policy->renames);
	free(policy->cut.processes.at);
	free(policy->acceptances.at);
	arena_free(&policy->text);
}
