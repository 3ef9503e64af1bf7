/* One walk through a log, which notes what each record needs. Private to this folder.
 *
 * A use of something needs the last change to it, and each change the one before, back to its
 * creation. A creation needs its end. So later changes go, and no freed range stays live. */
#ifndef ENGINE_CLOSURE_TRACING_H
#define ENGINE_CLOSURE_TRACING_H

#include "capture/address_space.h"
#include "capture/operands.h"
#include "engine/closure/closure.h"
#include "engine/closure/graph.h"

/* What a handle stands for at the moment. Each event may be NO_EVENT. */
struct object {
	uint64_t made_by, changed_by;
	uint64_t recorded_by;                  /* of an event */
	uint64_t finished_by, finished_before; /* of a stream: a wait, and what it waited for */
	uint32_t owner;                        /* an event's stream, a node's graph; or NO_OBJECT */
	uint32_t capture; /* that a stream or an event is in, or that a graph is from */
};

#define NO_OBJECT UINT32_MAX
#define NO_CAPTURE UINT32_MAX

struct stream_capture {
	uint64_t begin;
	uint32_t stream; /* the object that it began on */
	bool is_open;
	bool has_chosen_record, has_chosen_launch, is_launched;
};

/* A launch inside a stream capture, or a launch of its graph. */
struct capture_launch {
	uint64_t event;
	uint32_t capture;
	bool is_of_graph;
};

/* An event, and a number that the list gives a meaning. */
struct numbered_event {
	uint64_t event;
	size_t number;
};

struct tracing {
	const struct closure_request *request;
	struct need_graph graph;

	/* The record at hand: */
	const struct record *record;
	uint64_t event;
	bool is_chosen;
	uint32_t capture; /* that it lies inside */
	struct operands operands;

	/* The state of the replay before it: */
	struct address_space memory;
	struct table handles;
	VEC(struct object) objects; /* one for each of those */
	uint64_t device, device_set_by, setting, capture_mode;
	uint64_t device_finished_by, unchosen_copy; /* the last of each that waited */
	uint64_t first_unknown;

	VEC(struct stream_capture) captures;
	VEC(uint32_t) open_captures;
	VEC(struct capture_launch) capture_launches;

	struct table lookups; /* a hash of code, and the digest of a name */
	VEC(bool) lookup_is_kept;
	VEC(struct numbered_event) lookup_users, registrations; /* the latter with their files */
	/* With the earlier event that is unknown, or their own: */
	VEC(struct numbered_event) doubts;
	struct error *err;
};

/* Notes that the record at hand needs `event`, which may be NO_EVENT. */
static inline bool needs(struct tracing *t, uint64_t event)
{
	return need_graph_add(&t->graph, t->event, event, t->err);
}

/* objects.c. The number of the object, which is made if the handle is new; NO_OBJECT on error. */
uint32_t object_of(struct tracing *t, enum field_type type, uint64_t value);
/* The same for the record's first handle of that type. Without one it is that of 0: the null
 * stream, or an object that nothing makes. */
uint32_t object_used(struct tracing *t, enum field_type type);
/* Sets *is_lacking_ret if it uses a handle that nothing has made. */
bool trace_handles(struct tracing *t, bool *is_lacking_ret);

/* captures.c. The first sets t->capture. */
bool find_capture(struct tracing *t);
bool trace_capture(struct tracing *t);
/* These keep the launches that the choice of events leaves open. Each closes the graph. */
bool keep_captured_launches(struct tracing *t);
bool keep_graph_launches(struct tracing *t);

/* waits.c */
bool trace_waits(struct tracing *t);

/* pointers.c. Sets *is_lacking_ret if it has a pointer that lies in no allocation. */
bool trace_pointers(struct tracing *t, bool *is_lacking_ret);

/* code.c */
bool trace_names(struct tracing *t);
/* Keeps the registrations of the fat binaries in which replay finds a kept record's name. */
bool keep_fat_binaries(struct tracing *t);

#endif
