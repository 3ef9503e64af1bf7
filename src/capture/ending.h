/* How a process ended. */
#ifndef CAPTURE_ENDING_H
#define CAPTURE_ENDING_H

#include "base/limit.h"
#include "capture/events.h"

enum process_end { PROCESS_FINISHED, PROCESS_CRASHED, PROCESS_KILLED };

/* `events` is the survey of its log, or zeroed if it has none. */
bool process_end_of(const struct tree *tree, const struct process *process,
		    const struct events *events, const struct limits *limits,
		    enum process_end *end_ret, struct error *err);
const char *process_end_name(enum process_end end);

#endif
