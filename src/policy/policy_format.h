/* Writes a whole policy as a policy file, which policy_load reads back. */
#ifndef POLICY_POLICY_FORMAT_H
#define POLICY_POLICY_FORMAT_H

#include "policy/policy.h"

/* Replaces the content of `text`. It holds the patterns, which are secrets. Limits are not part of
 * a policy file. */
bool policy_format(const struct policy *policy, struct buf *text, struct error *err);

#endif
