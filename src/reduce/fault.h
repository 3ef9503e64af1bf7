/* The fault of the original, and whether another run shows the same. */
#ifndef REDUCE_FAULT_H
#define REDUCE_FAULT_H

#include "reduce/candidate.h"
#include "reduce/outline.h"
#include "reduce/sighting.h"

struct fault {
	struct sighting seen; /* the first run, with the most complaints of either */
	uint64_t event;       /* NO_EVENT if it may be in any launch of a graph, or is not known */
	bool is_untraced;     /* the replayer has named no event of the log */
	bool follows_capture; /* the last launch in the trace was only captured */
	bool has_cause, has_address; /* both runs agree on it */
};

/* The event of a run of `candidate`, as the input numbers it, or NO_EVENT. */
uint64_t sighting_event(const struct sighting *sighting, const struct candidate *candidate);

/* From the first run of the original, which is `whole`. */
struct fault fault_of(const struct sighting *first, const struct candidate *whole,
		      const struct outline *outline);
/* Takes in the second. False, and nothing changes, if that shows another fault. */
bool fault_confirm(struct fault *fault, const struct fault *second);
/* Whether zeros in the place of data could bring about a fault that passes for it. */
bool fault_is_weak(const struct fault *fault);
/* With `has_aliases`, the names of kernels tell nothing. */
bool fault_is_in(const struct fault *fault, const struct outline *outline,
		 const struct sighting *sighting, const struct candidate *candidate,
		 bool has_aliases);

#endif
