#include "capture/allocations.h"

#define ADDRESS_AT 36
#define SIZE_AT 44
/* No system hands out its first pages, and a range there would make small numbers pointers. */
#define LOWEST_ADDRESS (64 * KIB)
#define ADDRESS_SPACE ((uint64_t)1 << 57)

static bool allocates(unsigned id)
{
	switch (id) {
	case 86:  /* hipExtMallocWithFlags */
	case 193: /* hipHostAlloc */
	case 197: /* hipHostMalloc */
	case 198: /* hipHostRegister */
	case 215: /* hipMalloc */
	case 219: /* hipMallocAsync */
	case 220: /* hipMallocFromPoolAsync */
	case 221: /* hipMallocHost */
	case 222: /* hipMallocManaged */
	case 226: /* hipMemAddressReserve */
	case 228: /* hipMemAllocHost */
	case 461: /* hipExtHostAlloc */
		return true;
	default:
		return false;
	}
}

bool record_allocation(const struct events *events, struct span record, struct range *addresses_ret)
{
	if (!allocates(record_id(record)) || events->old_numbering ||
	    !span_holds(record, SIZE_AT, 8) || record_failed(record))
		return false;

	uint64_t address = le64(record.data + ADDRESS_AT), size = le64(record.data + SIZE_AT);
	*addresses_ret = (struct range){ address, address + size };
	return address >= LOWEST_ADDRESS && address < ADDRESS_SPACE &&
	       size <= ADDRESS_SPACE - address;
}

size_t next_pointer(const struct ranges *allocations, struct span bytes, size_t from)
{
	if (!allocations->len)
		return bytes.len;

	uint64_t lowest = allocations->at[0].from;
	uint64_t extent = allocations->at[allocations->len - 1].to - lowest;
	for (size_t at = from; bytes.len - at >= POINTER_SIZE; at += POINTER_SIZE) {
		uint64_t word = le64(bytes.data + at);

		if (word - lowest < extent &&
		    ranges_overlap(allocations, (struct range){ word, word + 1 }))
			return at;
	}
	return bytes.len;
}
