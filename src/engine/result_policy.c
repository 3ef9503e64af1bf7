#include "engine/result_policy.h"

const struct log_cut *renumbering_of(const struct index *index)
{
	for (size_t i = 0; i < index->capture->processes.len; i++)
		if (index->processes[i].log.cut.renumbers)
			return &index->processes[i].log.cut;
	return NULL;
}

bool result_policy_make(const struct policy *original, const struct index *input,
			struct policy *policy_ret, struct error *err)
{
	const struct log_cut *cut = renumbering_of(input);

	*policy_ret = *original;
	policy_ret->cut.events = (struct ranges){ 0 };
	policy_ret->cut.has_until &= !cut;
	policy_ret->kept_data = (struct kept_data){ 0 };
	vec_each(part, &original->kept_data.parts) {
		struct kept_part renumbered = *part;

		renumbered.event = cut ? cut_number_of(cut, part->event) : part->event;
		if (!vec_push(&policy_ret->kept_data.parts, err, renumbered))
			return false;
	}
	return true;
}

void result_policy_free(struct policy *policy)
{
	free(policy->kept_data.parts.at);
}
