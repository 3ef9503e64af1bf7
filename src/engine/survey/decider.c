#include "engine/survey/decider.h"

struct decider decider_start(const struct policy *policy, const struct renaming *renaming,
			     struct matcher *matcher, struct findings *found, struct edits *edits,
			     struct error *err)
{
	struct decider decider = { .policy = policy,
				   .detector = detector_for(&policy->rules, matcher, err),
				   .found = found,
				   .edits = edits };

	decider.detector.renamed = renaming_terms(renaming);
	return decider;
}

bool decide(struct decider *decider, struct mut_span copy, uint64_t offset)
{
	size_t before = decider->edits->list.len;

	if (!decider->detections.list.len)
		return true;
	if (!resolve_detections(decider->policy, decider->detector.matcher, &decider->detections,
				NO_IMAGE, decider->found, decider->edits, decider->detector.err))
		return false;

	struct edits added = edits_slice(decider->edits, before, decider->edits->list.len - before);
	edits_apply(&added, copy, offset);
	detections_clear(&decider->detections);
	return true;
}

void decider_free(struct decider *decider)
{
	detections_free(&decider->detections);
}

struct matcher *matchers_make(unsigned threads, struct error *err)
{
	return alloc_array(threads, sizeof(struct matcher), err);
}

void matchers_free(struct matcher *matchers, unsigned threads)
{
	for (unsigned i = 0; matchers && i < threads; i++)
		matcher_free(&matchers[i]);
	free(matchers);
}
