/* Runs numbered tasks on several threads. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

#include "base/error.h"

#include <stddef.h>

#define WORKERS_MAX 1024

struct task {
	void *context;
	size_t index;
	unsigned worker; /* below the thread count; one worker never runs two tasks at once */
};

typedef bool task_fn(struct task task, struct error *err);

/* Starts tasks 0 to count - 1 in order, the caller working too. After a failure no new task
 * starts, and the error is that of the lowest failed task, whatever the timing. `retire`, if
 * given, runs on each worker once it has no more to do. */
bool workers_run(unsigned threads, size_t count, task_fn *run, void (*retire)(struct task),
		 void *context, struct error *err);

#endif
