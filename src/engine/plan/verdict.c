#include "engine/plan/parts.h"

static enum verdict verdict_of_finding(const struct job *job, const struct finding *finding)
{
	if (finding->action == ACTION_UNCHECKED)
		return VERDICT_UNCHECKED;
	if (finding->action == ACTION_FAILS || (action_edits(finding->action) && !job_edits(job)))
		return VERDICT_FINDINGS;
	return action_edits(finding->action) || finding->kind == KIND_BUILD_ID ? VERDICT_CLEAN
									       : VERDICT_PASSES;
}

static enum verdict verdict_of_findings(const struct job *job, const struct findings *found)
{
	enum verdict verdict = VERDICT_CLEAN;

	if (found && found->choices.len && !job_edits(job))
		return VERDICT_FINDINGS;
	for (size_t i = 0; found && i < found->list.len; i++)
		verdict = verdict_worse(verdict, verdict_of_finding(job, &found->list.at[i]));
	return verdict;
}

enum verdict plan_verdict(const struct survey *survey, const struct plan *plan)
{
	const struct job *job = survey->job;
	bool skips_buffers =
		job->policy->buffers == BUFFERS_SKIP && job->policy->rules.patterns.len;
	enum verdict verdict = verdict_of_findings(job, &survey->container);

	if (survey->unknown_keys.keys.len)
		verdict = verdict_worse(verdict, VERDICT_PASSES);
	for (size_t i = 0; i < index_file_count(plan->index); i++) {
		const struct findings *parts[] = { survey->code[i].found, survey->files[i].found,
						   plan->files[i].consequences };

		for (size_t n = 0; n < COUNT_OF(parts); n++)
			verdict = verdict_worse(verdict, verdict_of_findings(job, parts[n]));
		if (skips_buffers && survey_is_buffer(survey, i))
			verdict = verdict_worse(verdict, VERDICT_PASSES);
	}
	return verdict;
}
