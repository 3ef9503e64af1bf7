/* All that `check` does with an opened capture. A scrub does the same twice: to its input, and to
 * the result that it has staged. */
#ifndef ENGINE_REVIEW_H
#define ENGINE_REVIEW_H

#include "engine/examine/examination.h"
#include "result/verdict.h"

/* Valid when zeroed. Its parts point to one another, so it does not move. */
struct review {
	struct index index;
	struct selection selection;
	struct examination examination;
	enum verdict verdict;
};

/* All but `request.selection` is the caller's to fill in. `review_ret` needs review_free either
 * way. */
bool review_capture(const struct capture *capture, struct examination_request request,
		    struct review *review_ret, struct error *err);
void review_free(struct review *review);

#endif
