/* Choosing events and withholding buffers both search buffers for pointers. Weights have none, and
 * this reads them once so that no candidate has to. */
#ifndef REDUCE_PLAIN_BLOBS_H
#define REDUCE_PLAIN_BLOBS_H

#include "capture/events.h"

/* Adds the hashes for a process's `plain_blobs`. `memory` is all that it ever had, joined. */
bool find_plain_blobs(const struct events *events, const struct ranges *memory, unsigned threads,
		      struct table *plain, struct error *err);

#endif
