/* Replay finds some kernels, and all variables, by name in whatever code is loaded. This finds the
 * files that it needs for that. */
#ifndef ENGINE_SELECT_NEEDS_H
#define ENGINE_SELECT_NEEDS_H

#include "engine/select/selection.h"

struct need {
	bool is_certain;
	enum doubt doubt;
};

/* `draft` marks as absent all that records alone would let go. *needs_ret has an item for each of
 * the tree's entries, says which of those must stay, and needs freeing either way. */
bool needs_find(const struct selection *draft, struct resources resources, struct need **needs_ret,
		struct error *err);

#endif
