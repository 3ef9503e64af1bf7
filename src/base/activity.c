#include "base/activity.h"

#include <stddef.h>

static _Thread_local struct activity *current;

struct activity *activity_enter(struct activity *activity)
{
	struct activity *before = current;

	current = activity;
	return before;
}

struct activity *activity_current(void)
{
	return current;
}

void activity_begin(const char *phase, uint64_t total_bytes)
{
	if (!current)
		return;
	current->done = 0;
	current->total = total_bytes;
	current->phase = phase;
}

void activity_advance(uint64_t bytes)
{
	if (current)
		atomic_fetch_add_explicit(&current->done, bytes, memory_order_relaxed);
}

bool activity_interrupted(void)
{
	return current && current->stop && *current->stop;
}

bool activity_continue(struct error *err)
{
	return !activity_interrupted() || fail(err, ST_SYSTEM, "interrupted");
}
