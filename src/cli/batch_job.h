/* One job of `scrub` or `check`, and all that the reports need from it. */
#ifndef CLI_BATCH_JOB_H
#define CLI_BATCH_JOB_H

#include "cli/options.h"
#include "engine/engine.h"
#include "result/listing.h"

/* It must not be moved, since its result points into it. */
struct batch_job {
	struct job_run run;
	struct listing inventories; /* for an HTML report */
};

#define BATCH_JOB_EMPTY ((struct batch_job){ .run = JOB_RUN_EMPTY })

/* Runs the job. With --output-dir, an output that exists already is checked instead of written.
 * `done_ret` starts as BATCH_JOB_EMPTY, and needs batch_job_free either way. */
bool batch_job_run(const struct options *options, const struct job *job, struct batch_job *done_ret,
		   struct error *err);
/* Has a job whose run goes into done->run take the inventories, if a report shows them. */
void batch_job_watch(const struct options *options, struct job *job, struct batch_job *done);
/* For when that job has run. */
bool batch_job_finish_lists(const struct job *job, struct batch_job *done, struct error *err);
void batch_job_free(struct batch_job *done);

#endif
