/* Takes the inventories of a capture. */
#ifndef LIST_LIST_H
#define LIST_LIST_H

#include "engine/index.h"
#include "engine/job.h"
#include "result/listing.h"

struct list_request {
	unsigned views;
	const struct policy *policy; /* for its limits, and for whether values are shown */
	struct resources resources;
	struct strings excepts, matches; /* files and folders */
	uint64_t address;
};

/* `listing_ret` needs listing_free either way, and outlives the index. */
bool listing_take(const struct index *index, const struct list_request *request,
		  struct listing *listing_ret, struct error *err);

/* Hands out the events of an index. */
struct event_view {
	struct event_source source;
	const struct index *index;
	const struct list_request *request;
	const struct listing *listing;
	struct error failure; /* of a walk; its status is ST_OK until then */
};

/* An input and its listing. Its parts point to one another, so it does not move. */
struct listed_input {
	struct capture capture;
	struct index index;
	struct listing listing;
	struct event_view events;
};

/* Lists all of the job's input. Only its events are of what the policy's cut leaves. `listed_ret`
 * needs listed_input_free either way. */
bool listed_input_take(const struct job *job, const struct list_request *request,
		       struct listed_input *listed_ret, struct error *err);
void listed_input_free(struct listed_input *listed);

/* Opens the job's input for reading, and indexes all of it, even what the policy would cut.
 * `capture_ret` needs capture_close and `index_ret` index_free, even after a failure. */
bool list_open(const struct job *job, struct capture *capture_ret, struct index *index_ret,
	       struct error *err);

#endif
