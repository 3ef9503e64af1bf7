/* The records of a log, for `list --events` and `list --address`. A log is too long to hold, so a
 * report has them handed to it one by one. */
#ifndef RESULT_EVENT_LISTING_H
#define RESULT_EVENT_LISTING_H

#include "base/ranges.h"
#include "base/text.h"

#define NO_NUMBER UINT64_MAX

struct listed_pointer {
	const char *role; /* "reads", "writes", "frees" or "passes" */
	uint64_t address;
	uint64_t allocation, offset; /* the event that made what it points into, or NO_NUMBER */
	uint64_t argument, at;       /* that holds it, or NO_NUMBER; and where in that */
	bool is_host_side;           /* of an upload or a download */
};

struct listed_handle {
	const char *type; /* "event", "graph" and so on */
	uint64_t value;
	bool is_new;
};

/* An argument that is more than its pointers. Those are zeros here. */
struct listed_value {
	uint64_t argument;
	struct span bytes;
	const char *text; /* its longest run of readable characters; may be NULL */
};

/* It lasts only until the next. Its text is as safe as a listing's. */
struct listed_event {
	uint64_t number;
	uint64_t new_number; /* under --only-events; else NO_NUMBER */
	unsigned id;
	const char *call; /* NULL if it is not known */
	bool is_query;    /* or another call that changes nothing */
	bool has_stream, has_geometry;
	uint64_t stream;
	const char *kernel;      /* demangled; may be NULL */
	uint32_t geometry[7];    /* grid, block, and shared memory */
	uint64_t device, length; /* each may be NO_NUMBER */
	struct range allocates;  /* may be empty */
	VEC(struct listed_pointer) pointers;
	VEC(struct listed_handle) handles; /* but the stream that it runs on */
	VEC(uint64_t) buffers;             /* their sizes */
	VEC(struct listed_value) values;   /* only under --show-values */
};

/* One that holds the address of --address, or else the nearest. */
struct listed_allocation {
	size_t process;
	struct range addresses;
	uint64_t made_by, freed_by; /* the latter may be NO_NUMBER */
};

/* False ends the walk. */
typedef bool event_fn(void *context, const struct listed_event *event);

struct event_source {
	/* A failure is kept for the one who made the source, and ends all walks. */
	void (*walk)(struct event_source *source, size_t process, event_fn *each, void *context);
};

/* A value reads as one number if it has 1, 2, 4 or 8 bytes, and else as numbers of this size. */
size_t value_width(struct span bytes);
int64_t value_number(struct span bytes, size_t at);
/* The number at `at`, and in brackets its value as a float or a double if it is likely to be one.
 */
struct label value_label(struct span bytes, size_t at);

#endif
