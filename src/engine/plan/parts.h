/* The parts of plan_make that have files of their own. Private to this folder. */
#ifndef ENGINE_PLAN_PARTS_H
#define ENGINE_PLAN_PARTS_H

#include "engine/plan/plan.h"
#include "engine/survey/survey.h"

/* All need the fates. plan_choices adds all choices outside code to the files' consequences. */
bool plan_choices(const struct survey *survey, struct plan *plan, struct error *err);
/* Needs the choices. */
bool plan_note(const struct survey *survey, struct plan *plan, struct error *err);
enum verdict plan_verdict(const struct survey *survey, const struct plan *plan);

#endif
