/* The allocations that are live at one point of a replay, as the replayer keeps them. */
#ifndef CAPTURE_ADDRESS_SPACE_H
#define CAPTURE_ADDRESS_SPACE_H

#include "base/table.h"
#include "capture/record.h"

/* Also a device variable, and pinned memory as the device sees it. */
struct allocation {
	struct range addresses;
	uint64_t made_by;    /* the event */
	uint64_t changed_by; /* the last that mapped or unmapped a part of it, or else `made_by` */
};

/* Valid when zeroed. */
struct address_space {
	VEC(struct allocation_node) nodes; /* a search tree; node 0 stands for none */
	uint32_t root, first_free;
	uint64_t noise;
	struct table variables; /* by their addresses on the host */
	VEC(uint64_t) variable_sizes;
};

/* What one record did. */
struct memory_change {
	struct range made; /* may be empty */
	/* The event that made what this one freed or took the place of, or NO_EVENT. */
	uint64_t ended;
};

/* Records must come in the order of their numbers. */
bool address_space_apply(struct address_space *space, const struct record *record,
			 struct memory_change *change_ret, struct error *err);
/* Of those that hold the address, the one that starts last; or NULL. It is valid until the next
 * record is applied. */
const struct allocation *address_space_find(const struct address_space *space, uint64_t address);
void address_space_free(struct address_space *space);

#endif
