/* A page's lists show the real names beside the aliases. */
#ifndef CLI_REAL_NAMES_H
#define CLI_REAL_NAMES_H

#include "engine/job.h"
#include "result/listing.h"

/* It does nothing unless the job has a map. The job must have run, and so added to that. */
bool real_names_add(const struct job *job, struct listing *listing, struct error *err);

#endif
