/* A file in regions/, in which an allocator says when each of its blocks and segments was live. It
 * is framed like events.bin, and each record is a batch of entries. Before a call, replay applies
 * the entries whose time is not later than the call's. */
#ifndef CAPTURE_REGIONS_H
#define CAPTURE_REGIONS_H

#include "capture/events.h"

#define REGIONS_MAGIC "HRRR"
#define REGIONS_VERSION 1
#define REGION_BATCH_ID 0xfffd
#define REGION_ENTRIES_AT 40 /* in a batch */
#define REGION_ENTRY_SIZE 32
#define REGION_TIME_AT 24 /* in an entry; 0 means from the start */

/* All that follows the header; empty if that is of another format or version. */
struct span regions_batches(struct span file);
/* Takes the next batch off `rest`. It is empty if `rest` does not start with a whole one. */
struct span regions_take(struct span *rest);
/* Whether what is left then is only a batch that the writer did not finish, or nothing. */
bool regions_rest_is_torn(struct span rest);

/* Adds the segments of the process's files. Replay backs one with memory if HIP never saw it. */
bool regions_segments(const struct capture *capture, size_t process, struct ranges *segments,
		      struct error *err);

/* One branch of HRR logs an allocator's blocks in events.bin, where they go by their times too. */
static inline bool record_is_of_allocator(struct span record)
{
	return record_id(record) >= REGION_BATCH_ID && record_id(record) != TRAILER_ID;
}

#endif
