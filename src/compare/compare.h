/* Proves that a scrubbed capture is its original, but for what the policy lets a scrub change. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "capture/events.h"
#include "names/map.h"
#include "policy/policy.h"
#include "result/comparison.h"

/* Finds the events of a log that a scrub keeps under --only-events. `compare` pairs the records by
 * that, and then tests the choice by rules of its own. */
typedef bool event_chooser(const void *context, const struct events *events,
			   struct ranges *kept_ret, struct error *err);

struct compare_request {
	const struct capture *old, *new;
	const struct policy *policy;
	const struct map *map; /* may be NULL */
	event_chooser *choose_events;
	const void *chooser_context;
	unsigned threads;
	uint64_t memory; /* for the code files being worked on */
};

/* A difference is no failure. `result_ret` starts zeroed, points into the captures, and needs
 * comparison_free either way. */
bool compare_captures(const struct compare_request *request, struct comparison_result *result_ret,
		      struct error *err);
void comparison_free(struct comparison_result *result);

#endif
