/* The memory that a process was given. Replay puts each allocation at its recorded address, so a
 * pointer that is stored in a buffer stays valid. */
#ifndef CAPTURE_ALLOCATIONS_H
#define CAPTURE_ALLOCATIONS_H

#include "base/ranges.h"
#include "capture/events.h"

#define POINTER_SIZE 8

/* Whether the record is of an allocation that succeeded. The range excludes its end. */
bool record_allocation(const struct events *events, struct span record,
		       struct range *addresses_ret);
/* The offset of the next aligned word from `from` on that points into one, or bytes.len. */
size_t next_pointer(const struct ranges *allocations, struct span bytes, size_t from);

#endif
