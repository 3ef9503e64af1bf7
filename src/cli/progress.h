/* The progress line on a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stddef.h>

/* Starts drawing, after a moment, if standard error is a terminal. `name` must outlive it. */
void progress_start(const char *name, size_t number, size_t count);
/* Erases the line. Harmless if nothing was started. */
void progress_stop(void);

#endif
