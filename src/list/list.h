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
};

/* `listing_ret` needs listing_free either way, and outlives the index. */
bool listing_take(const struct index *index, const struct list_request *request,
		  struct listing *listing_ret, struct error *err);
/* Opens the job's input, and takes a listing of all of it. */
bool listing_of_input(const struct job *job, const struct list_request *request,
		      struct listing *listing_ret, struct error *err);

/* Opens the job's input for reading, and indexes all of it, even what the policy would cut.
 * `capture_ret` needs capture_close and `index_ret` index_free, even after a failure. */
bool list_open(const struct job *job, struct capture *capture_ret, struct index *index_ret,
	       struct error *err);

#endif
