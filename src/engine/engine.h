/* The one engine. docs/architecture.md follows a capture through its stages. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "base/result.h"
#include "engine/review.h"

/* What tells whether an output is the whole copy of an input. */
struct identity {
	struct digest digest; /* equal for a capture and its scrubbed copy, and for no two runs of a
				 program */
	uint64_t missing_files; /* references to files that it lacks */
};

/* A job that has run. Only `result` and `identity` are for the caller; the result points into the
 * rest, so the structure does not move. */
struct job_run {
	struct result result;
	struct identity identity; /* of the input */

	struct job job;
	struct capture capture;
	struct review review;
	struct findings obstacles; /* that verifying the staged result found */
};

#define JOB_RUN_EMPTY ((struct job_run){ .capture = CAPTURE_EMPTY })

/* Findings are no failure. `run_ret` needs job_run_free either way. Several jobs may run at once.
 */
bool engine_run(const struct job *job, struct job_run *run_ret, struct error *err);
void job_run_free(struct job_run *run);
/* Reads no more of the input than that takes. */
bool engine_identify(const struct job *job, struct identity *identity_ret, struct error *err);

#endif
