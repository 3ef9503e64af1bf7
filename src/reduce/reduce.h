/* `reduce`: a search for the policy that leaves the least of a capture, and still the fault.
 * docs/architecture.md follows it through its files. */
#ifndef REDUCE_REDUCE_H
#define REDUCE_REDUCE_H

#include "engine/engine.h"
#include "result/reduction.h"
#include "store/side_file.h"

struct reduce_request {
	struct job job;              /* the scrub that makes the result */
	struct policy *policy;       /* the job's. It becomes that of the result */
	const char *replayer, *test; /* at most one; else both are NULL */
	unsigned tries;
	double timeout, time_limit;    /* in seconds, or 0 */
	struct side_file *policy_file; /* is open, and gets that policy; may be NULL */

	void (*tell)(void *context, const char *progress); /* one line, not escaped */
	/* Asked once the activity is to stop. True if the best so far is wanted, and then the
	 * activity goes on. */
	bool (*wants_best)(void *context);
	void *context;
};

/* Valid when zeroed. */
struct reduce_outcome {
	struct reduction reduction;
	struct arena text;
};

/* As for engine_run, findings do not make it fail, and `run_ret` needs job_run_free either way. Its
 * result points into `outcome_ret`, whose text the caller frees. */
bool reduce_run(const struct reduce_request *request, struct job_run *run_ret,
		struct reduce_outcome *outcome_ret, struct error *err);

#endif
