#include "engine/review.h"

#include "engine/learn_names.h"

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

static enum verdict verdict_of(const struct examination *e)
{
	const struct policy *policy = e->job->policy;
	bool skips_buffers = policy->buffers == BUFFERS_SKIP && policy->rules.patterns.len;
	enum verdict verdict = verdict_of_findings(e->job, &e->container);

	if (e->unknown_keys.len)
		verdict = verdict_worse(verdict, VERDICT_PASSES);
	for (size_t i = 0; i < index_file_count(e->index); i++) {
		verdict =
			verdict_worse(verdict, verdict_of_findings(e->job, e->files[i].code.found));
		verdict = verdict_worse(verdict, verdict_of_findings(e->job, e->files[i].found));
		if (skips_buffers && examined_is_buffer(e, i))
			verdict = verdict_worse(verdict, VERDICT_PASSES);
	}
	return verdict;
}

bool review_capture(const struct capture *capture, struct examination_request request,
		    struct review *review_ret, struct error *err)
{
	const struct job *job = request.job;
	struct review *review = review_ret;

	*review = (struct review){ 0 };
	request.selection = &review->selection;
	if (!index_take(capture, job->policy, job->resources.threads, &review->index, err) ||
	    !selection_make(&review->index, job, &review->selection, err))
		return false;
	if (!request.earlier &&
	    !learn_names(&review->selection, job->resources, request.renaming, err))
		return false;
	if (!examine(&request, &review->examination, err))
		return false;
	review->verdict = verdict_of(&review->examination);
	return true;
}

void review_free(struct review *review)
{
	examination_free(&review->examination);
	selection_free(&review->selection);
	index_free(&review->index);
}
