/* Which processes stay under --process. */
#ifndef ENGINE_PROCESS_CHOICE_H
#define ENGINE_PROCESS_CHOICE_H

#include "engine/index.h"

/* Needs the pids. Surveys the logs of those that stay, marks the others, and lists the pids whose
 * rows stay in the root's index. */
bool choose_processes(struct index *index, const struct policy *policy, unsigned threads,
		      struct error *err);

#endif
