/* Which processes stay under --process. */
#ifndef ENGINE_PROCESS_CHOICE_H
#define ENGINE_PROCESS_CHOICE_H

#include "engine/index.h"

/* Needs the pids. Surveys the logs of those that stay, marks the others, and lists the pids whose
 * rows stay in the root's index. */
bool choose_processes(struct index *index, const struct policy *policy, unsigned threads,
		      struct error *err);
/* An earlier process of the same pid, in pid-N.prev-n, is another process. */
bool process_is_current(const struct index *index, size_t process);

#endif
