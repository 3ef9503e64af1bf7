/* How far a job is, and whether it is to stop. Each job has an activity of its own, and each thread
 * works for one at a time, so deep code can report and stop without being passed the job. */
#ifndef BASE_ACTIVITY_H
#define BASE_ACTIVITY_H

#include "base/error.h"

#include <stdatomic.h>
#include <stdint.h>

/* Other threads may read it while the job runs. */
struct activity {
	const atomic_int *stop;            /* the job stops once this is not 0; may be NULL */
	_Atomic(const char *) phase;       /* NULL before the first */
	atomic_uint_least64_t done, total; /* bytes; a total of 0 is unknown */
};

/* Makes this thread work for `activity`, and returns its previous one. With NULL, as at a thread's
 * start, nothing is counted and nothing stops. workers_run passes it on to its threads. */
struct activity *activity_enter(struct activity *activity);
struct activity *activity_current(void);

/* `phase` must be a string literal. */
void activity_begin(const char *phase, uint64_t total_bytes);
void activity_advance(uint64_t bytes);

bool activity_interrupted(void);
/* Fails once the job is to stop, so that the work unwinds and cleans up. */
bool activity_continue(struct error *err);

#endif
