/* Which options and operands go together. Each function returns what is wrong, or NULL. */
#ifndef CLI_USAGE_H
#define CLI_USAGE_H

#include "cli/options.h"

/* Needs only the command line, so it comes before any file is read. */
const char *usage_conflict(const struct options *options);
/* Needs the whole policy, since a policy file can set what it checks. */
const char *usage_policy_conflict(const struct options *options);

#endif
