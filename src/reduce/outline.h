/* The log of the original in brief: what sort of step each record is, and the memory that it
 * touches. */
#ifndef REDUCE_OUTLINE_H
#define REDUCE_OUTLINE_H

#include "capture/events.h"

/* The search takes one class at a time. */
enum step_class {
	STEP_UNKNOWN, /* its layout is not in the tables */
	STEP_QUERY,
	STEP_DOWNLOAD, /* that replay compares */
	STEP_WORK,     /* any other copy, a memset, or a launch of a kernel or a graph */
	STEP_SETUP,    /* an allocation, a wait, and all else */
	/* Inside a stream capture: */
	STEP_CAPTURED_LAUNCH,
	STEP_CAPTURED,
};

#define UNRELATED UINT32_MAX

struct step {
	uint64_t event;
	uint64_t kernel;       /* its kernel_id, or 0 */
	size_t end_of_touches; /* its own follow those of the step before */
	uint32_t distance;     /* from the fault; see nearness.h */
	uint8_t class;
	bool is_in_graph; /* it runs when a graph is launched */
	bool launches_graph;
	/* For the search. A pinned step always stays. */
	bool is_chosen, is_pinned, keeps_buffers, keeps_arguments;
};

/* Valid when zeroed. */
struct outline {
	VEC(struct step) steps; /* by event */
	struct ranges touches;  /* a kernel's pointer is one byte, since its reach is not known */
	VEC(uint64_t) bounds;   /* the ends of allocations, and kernels' pointers; sorted */
	struct ranges memory;   /* all that was ever allocated; joined */
};

/* Where replay stopped. */
struct fault_site {
	uint64_t event, address; /* NO_EVENT and 0 if they are not known */
};

/* It pins each allocation that was freed before the site, and that the site's pointers or its
 * address lie in. Replay needs none of those, but they show a use after free for what it is. */
bool outline_read(const struct events *events, struct fault_site site, struct outline *outline_ret,
		  struct error *err);
/* NULL if there is no such event. */
struct step *outline_step(const struct outline *outline, uint64_t event);
void outline_free(struct outline *outline);

#endif
