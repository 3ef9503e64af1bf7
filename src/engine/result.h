/* Turns what the stages made into the one structure that reports see. */
#ifndef ENGINE_RESULT_H
#define ENGINE_RESULT_H

#include "engine/emit/emit.h"
#include "engine/review.h"
#include "result/result.h"

/* Fills in all that concerns the input. The result points into the review. */
bool result_describe(const struct review *review, struct result *result, struct error *err);
/* Adds what the check of the staged result found. Its findings are copied to `obstacles`, since the
 * result outlives `check`. */
bool result_add_staged(const struct staging *staging, const struct review *check,
		       struct findings *obstacles, struct result *result, struct error *err);

#endif
