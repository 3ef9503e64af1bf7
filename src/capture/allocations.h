/* The memory that a process was given, and the pointers into it that buffers hold. Replay puts each
 * allocation at its recorded address, so such a pointer stays valid. */
#ifndef CAPTURE_ALLOCATIONS_H
#define CAPTURE_ALLOCATIONS_H

#include "capture/record.h"

#define POINTER_SIZE 8
#define HALF_POINTER 4
/* No system hands out its first pages, and a range there would make small numbers pointers. */
#define LOWEST_ADDRESS (64 * KIB)
#define ADDRESS_SPACE ((uint64_t)1 << 57)
#define LEAST_LOWER_HALF 0x10000

/* HRR's own test for a pointer among a kernel's arguments. Two small numbers fail it. */
static inline bool looks_like_address(uint64_t word)
{
	return (uint32_t)word >= LEAST_LOWER_HALF && word < ADDRESS_SPACE;
}

/* Whether the record is of an allocation that succeeded, and that replay can put at the same
 * address, which the replayer of versions 3 and 4 cannot. The range excludes its end. */
bool record_allocation(const struct record *record, struct range *addresses_ret);
/* Where a registered variable lay on the device; empty if the record does not say. */
struct range variable_range(const struct record *registration);
/* The offset of the next aligned word from `from` on that may point into an allocation, or
 * bytes.len. */
size_t next_pointer(const struct ranges *allocations, struct span bytes, size_t from);
/* Whether the word could as well be two token ids or positions. A buffer in which this holds for
 * every pointer is taken to have no pointers. */
bool pointer_may_be_tokens(uint64_t word);
/* Whether the record's word at `at` is clear of hashes, text and the sizes of files. A scrub
 * rewrites those, and they may read as a small address before or after. */
bool word_may_be_pointer(const struct record *record, size_t at);

#endif
