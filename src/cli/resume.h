/* What a batch does about an output that exists already. */
#ifndef CLI_RESUME_H
#define CLI_RESUME_H

#include "cli/finished_job.h"

/* Takes the output of `job` over if it passes the policy as it is now, and is the whole copy of
 * this very input. `checked_ret` is then the check of it, and needs finished_job_free either way.
 */
bool resume(const struct options *options, const struct job *job, struct finished_job *checked_ret,
	    struct error *err);

#endif
