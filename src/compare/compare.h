/* Proves that a scrubbed capture is its original, but for what the policy lets a scrub change. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "capture/layout.h"
#include "names/map.h"
#include "policy/policy.h"
#include "result/comparison.h"

struct compare_request {
	const struct capture *old, *new;
	const struct policy *policy;
	const struct map *map; /* may be NULL */
	unsigned threads;
	uint64_t memory; /* for the code files being worked on */
};

/* A difference is no failure. `result_ret` starts zeroed, points into the captures, and needs
 * comparison_free either way. */
bool compare_captures(const struct compare_request *request, struct comparison_result *result_ret,
		      struct error *err);
void comparison_free(struct comparison_result *result);

#endif
