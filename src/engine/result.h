/* Describes a finished job for the reports. */
#ifndef ENGINE_RESULT_H
#define ENGINE_RESULT_H

#include "engine/plan.h"

/* `result_ret` points into the plan, and needs result_free either way. */
bool result_of_plan(const struct plan *plan, struct result *result_ret, struct error *err);

#endif
