/* One mapping covers all processes and files, so the renaming sees every name before any is
 * replaced. */
#ifndef ENGINE_SURVEY_LEARN_NAMES_H
#define ENGINE_SURVEY_LEARN_NAMES_H

#include "engine/select/selection.h"
#include "names/renaming.h"

/* Teaches the names in all that is selected, and settles their aliases. `renaming` may be NULL. */
bool learn_names(const struct selection *selection, struct resources resources,
		 struct renaming *renaming, struct error *err);

#endif
