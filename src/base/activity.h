/* The state that a running job shares with the user: how far it is, and whether to stop. */
#ifndef BASE_ACTIVITY_H
#define BASE_ACTIVITY_H

#include "base/error.h"

#include <stdint.h>

struct activity {
	const char *phase;
	uint64_t done, total; /* bytes; a total of 0 is unknown */
};

/* `phase` must be a string literal. */
void activity_begin(const char *phase, uint64_t total_bytes);
void activity_advance(uint64_t bytes);
struct activity activity_now(void);

/* Safe in a signal handler. */
void activity_interrupt(int signal_number);
/* The signal that asked to stop, or 0. */
int activity_interrupted(void);
/* Fails once a signal has asked to stop, so that the work unwinds and cleans up. */
bool activity_continue(struct error *err);

#endif
