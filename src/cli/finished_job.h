/* A job of `scrub` or `check` with all that the reports want of it. */
#ifndef CLI_FINISHED_JOB_H
#define CLI_FINISHED_JOB_H

#include "cli/options.h"
#include "engine/engine.h"
#include "result/listing.h"

/* It does not move, since its result points into it. */
struct finished_job {
	struct job_run run;
	struct listing inventories;
};

#define FINISHED_JOB_EMPTY ((struct finished_job){ .run = JOB_RUN_EMPTY })

/* engine_run, which also takes the inventories if a page is to show them. `finished_ret` needs
 * finished_job_free either way. */
bool job_finish(const struct options *options, const struct job *job,
		struct finished_job *finished_ret, struct error *err);
void finished_job_free(struct finished_job *finished);

#endif
