/* The one engine. docs/architecture.md follows a capture through its stages. */
#ifndef ENGINE_ENGINE_H
#define ENGINE_ENGINE_H

#include "engine/review.h"
#include "result/result.h"

/* A job that has run. Its result points into the rest, so the structure does not move. */
struct job_run {
	struct result result;

	struct job job;
	struct capture capture;
	struct review review;
	struct findings obstacles; /* that verifying the staged result found */
};

#define JOB_RUN_EMPTY ((struct job_run){ .capture = CAPTURE_EMPTY })

/* Findings do not make it fail. `run_ret` needs job_run_free either way. Several jobs may run at
 * the same time. */
bool engine_run(const struct job *job, struct job_run *run_ret, struct error *err);
void job_run_free(struct job_run *run);

#endif
