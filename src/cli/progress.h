/* The progress line on a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "base/activity.h"

#include <stddef.h>

/* Starts drawing, after a moment, if standard error is a terminal. `activity` and `name` must
 * last until progress_stop. */
void progress_start(const struct activity *activity, const char *name, size_t number, size_t count);
/* Erases the line. Harmless if nothing was started. */
void progress_stop(void);

#endif
