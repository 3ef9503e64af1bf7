/* Replay finds some kernels, and all variables, by name in whatever code is loaded. This decides
 * which of a selection's candidates it needs for that, and what it needs of each file that stays.
 *
 * `defined` has an item for each of the tree's entries, which is empty if the file was not read. */
#ifndef ENGINE_SELECT_NEEDS_H
#define ENGINE_SELECT_NEEDS_H

#include "engine/select/copies.h"
#include "engine/select/selection.h"

/* Whether records of the process look names up, and what stays depends on them. */
bool needs_definitions(const struct selection *selection, size_t process);
/* Whether the files that stay anyway leave one of those names to the candidates. */
bool needs_candidates(const struct selection *selection, const struct defined_code *defined,
		      size_t process, bool *needs_ret, struct error *err);
/* Makes each candidate present or absent for good, and says which files are trimmed, and to what.
 */
bool selection_settle(struct selection *selection, const struct defined_code *defined,
		      struct error *err);

#endif
