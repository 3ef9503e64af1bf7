/* Adds up a plan's findings and reaches its verdict. */
#include "engine/steps.h"

bool plan_is_buffer(const struct plan *plan, size_t file)
{
	return plan->capture.places[file].role == ROLE_STORED &&
	       (!plan->files[file].code || plan->files[file].uses & USED_AS_DATA);
}

bool plan_next_finding(const struct plan *plan, struct finding_cursor *cursor,
		       struct sighted *sighted_ret)
{
	for (; cursor->file < plan_file_count(plan);
	     cursor->file += cursor->part, cursor->part ^= 1, cursor->next = 0) {
		const struct file_plan *file = &plan->files[cursor->file];
		const struct findings *found = cursor->part ? file->found : file->code;

		if (!found || cursor->next == found->list.len)
			continue;

		const struct finding *finding = &found->list.at[cursor->next++];
		*sighted_ret = (struct sighted){ finding, cursor->file,
						 finding->image == NO_IMAGE
							 ? NULL
							 : &found->images.at[finding->image] };
		return true;
	}
	return false;
}

static bool has_buffers(const struct plan *plan)
{
	for (size_t i = 0; i < plan_file_count(plan); i++)
		if (plan_is_buffer(plan, i))
			return true;
	return false;
}

static enum verdict verdict_of(const struct plan *plan, const struct finding *finding)
{
	if (finding->action == ACTION_UNCHECKED)
		return VERDICT_UNCHECKED;
	if (finding->action == ACTION_FAILS || (action_edits(finding->action) && !plan_edits(plan)))
		return VERDICT_FINDINGS;
	return action_edits(finding->action) || finding->kind == KIND_BUILD_ID ? VERDICT_CLEAN
									       : VERDICT_PASSES;
}

void take_tally(struct plan *plan)
{
	const struct policy *policy = plan->job.policy;
	bool skipped_buffers = policy->buffers == BUFFERS_SKIP && policy->rules.patterns.len;
	struct sighted s;

	plan->verdict = plan->unknown_keys.len || (skipped_buffers && has_buffers(plan))
				? VERDICT_PASSES
				: VERDICT_CLEAN;
	for (struct finding_cursor cursor = { 0 }; plan_next_finding(plan, &cursor, &s);) {
		plan->verdict = verdict_worse(plan->verdict, verdict_of(plan, s.finding));
	}
}
