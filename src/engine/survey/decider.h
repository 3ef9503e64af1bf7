/* One thread's means of having detections decided, a group at a time. */
#ifndef ENGINE_SURVEY_DECIDER_H
#define ENGINE_SURVEY_DECIDER_H

#include "engine/resolve.h"
#include "names/renaming.h"

struct decider {
	const struct policy *policy;
	struct detector detector;
	struct detections detections;
	struct findings *found;
	struct edits *edits;
};

/* `renaming` may be NULL, and is else settled. */
struct decider decider_start(const struct policy *policy, const struct renaming *renaming,
			     struct matcher *matcher, struct findings *found, struct edits *edits,
			     struct error *err);
/* Decides the detections so far, and clears them. The edits that they lead to are also applied to
 * `copy`, which lies at `offset`, so that what is searched next is what would be published. */
bool decide(struct decider *decider, struct mut_span copy, uint64_t offset);
void decider_free(struct decider *decider);

/* One matcher for each thread. NULL on error. */
struct matcher *matchers_make(unsigned threads, struct error *err);
void matchers_free(struct matcher *matchers, unsigned threads);

#endif
