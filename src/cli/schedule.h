/* Runs a batch's small jobs side by side, and its large ones alone, and reports all in order. */
#ifndef CLI_SCHEDULE_H
#define CLI_SCHEDULE_H

#include "engine/job.h"

struct schedule {
	const struct strings *paths; /* one for each job */
	struct resources resources;
	bool one_at_a_time;
	/* Called on any thread. Returns what `report` gets, or NULL on error. */
	void *(*work)(void *context, size_t job, struct resources resources, struct error *err);
	/* Called in the order of the jobs, and never two at once. */
	bool (*report)(void *context, size_t job, void *outcome, struct error *err);
	void *context;
};

/* Every job that was worked on is reported, even after a failure or a signal. */
bool schedule_run(const struct schedule *schedule, struct error *err);

#endif
