/* The first stage: opens what the user named, as a capture or as code. */
#ifndef ENGINE_OPEN_H
#define ENGINE_OPEN_H

#include "capture/layout.h"
#include "engine/job.h"

/* Lists and classifies the input, and takes its lock. A scrub in place first finishes an
 * interrupted run, and says so in *recovered_ret. `capture_ret` needs capture_close either way. */
bool open_input(const struct job *job, struct capture *capture_ret, bool *recovered_ret,
		struct error *err);
/* Whether a file that starts like this, and that nobody named, is worth reading for GPU code. */
bool input_may_be_code(struct span head);

#endif
