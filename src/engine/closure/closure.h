/* --only-events: the chosen records of a log, and all that they rely on. Replay does not complain
 * of a pointer or a stream that it does not know; it goes on with null. */
#ifndef ENGINE_CLOSURE_CLOSURE_H
#define ENGINE_CLOSURE_CLOSURE_H

#include "capture/events.h"
#include "engine/job.h"

struct closure_request {
	const struct events *events;
	const struct ranges *chosen; /* joined, and within the numbers of the log */
	uint64_t last;               /* later records go, whatever would keep them */
	const struct limits *limits;
	struct resources resources;
};

/* Fails if what a record relies on is not known. `kept_ret` starts empty. */
bool closure_find(const struct closure_request *request, struct ranges *kept_ret,
		  struct error *err);

#endif
