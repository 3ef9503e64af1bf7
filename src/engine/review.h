/* All that `check` does with an opened capture: a survey, and its plan. A scrub does the same
 * twice: with its input, and with the result that it has staged. */
#ifndef ENGINE_REVIEW_H
#define ENGINE_REVIEW_H

#include "engine/plan/plan.h"
#include "engine/survey/survey.h"

/* Valid when zeroed. Its parts point to one another, so it does not move. */
struct review {
	struct survey survey;
	struct plan plan;
};

#endif
