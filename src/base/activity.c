#include "base/activity.h"

#include <stdatomic.h>

static _Atomic(const char *) current_phase = "";
static atomic_uint_least64_t bytes_done, bytes_total;
static atomic_int stop_signal;

void activity_begin(const char *phase, uint64_t total_bytes)
{
	bytes_done = 0;
	bytes_total = total_bytes;
	current_phase = phase;
}

void activity_advance(uint64_t bytes)
{
	atomic_fetch_add_explicit(&bytes_done, bytes, memory_order_relaxed);
}

struct activity activity_now(void)
{
	return (struct activity){ current_phase, bytes_done, bytes_total };
}

void activity_interrupt(int signal_number)
{
	stop_signal = signal_number;
}

int activity_interrupted(void)
{
	return stop_signal;
}

bool activity_continue(struct error *err)
{
	return !stop_signal || fail(err, ST_SYSTEM, "interrupted");
}
