/* Which entries of a bundle a process's GPUs can run. */
#ifndef ENGINE_SELECT_TARGETS_H
#define ENGINE_SELECT_TARGETS_H

#include "base/memory.h"

/* `entry` is a bundle entry's id, and `gpus` are as in "gfx942:sramecc+:xnack-". False only where
 * it is certain that none of them can run the entry, so SPIR-V and unknown targets always fit. */
bool target_fits(struct span entry, const struct strings *gpus);
/* Equal for equal lists. `gpus` may be NULL. */
uint64_t gpus_class(const struct strings *gpus);

#endif
