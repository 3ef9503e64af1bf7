/* What the findings in a code file mean, given how the records use it. */
#ifndef ENGINE_SURVEY_CODE_JUDGE_H
#define ENGINE_SURVEY_CODE_JUDGE_H

#include "engine/code_queue.h"
#include "engine/survey/steps.h"

struct judged_code {
	struct findings *found; /* the caller's; NULL if the file turned out to be data */
	bool changes, goes;
};

/* Leaves the scrubbed file in turn->bytes if it changes and `edit` is set. */
bool judge_code(const struct subject *s, struct code_turn *turn, bool edit,
		struct judged_code *judged_ret, struct error *err);

#endif
