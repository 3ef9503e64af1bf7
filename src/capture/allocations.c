#include "capture/allocations.h"

/* No vocabulary is this large. */
#define TOKEN_IDS (1U << 20)

bool record_allocation(const struct record *record, struct range *addresses_ret)
{
	uint64_t address, size;

	if (record->effect != EFFECT_ALLOCATE || record->version < FIRST_RENUMBERED_VERSION ||
	    !record_number(record, FIELD_NEW_POINTER, &address) ||
	    !record_number(record, FIELD_LENGTH, &size) || record_failed(record->bytes))
		return false;
	*addresses_ret = (struct range){ address, address + size };
	return address >= LOWEST_ADDRESS && address < ADDRESS_SPACE &&
	       size <= ADDRESS_SPACE - address;
}

struct range variable_range(const struct record *registration)
{
	uint64_t address, size;

	record_number(registration, FIELD_NEW_POINTER, &address);
	record_number(registration, FIELD_LENGTH, &size);
	if (!address || address >= ADDRESS_SPACE)
		return (struct range){ 0 };
	return (struct range){ address, address + min_size(max_size(size, 1), ADDRESS_SPACE) };
}

size_t next_pointer(const struct ranges *allocations, struct span bytes, size_t from)
{
	if (!allocations->len)
		return bytes.len;

	uint64_t lowest = allocations->at[0].from;
	uint64_t extent = allocations->at[allocations->len - 1].to - lowest;
	for (size_t at = from; bytes.len - at >= POINTER_SIZE; at += POINTER_SIZE) {
		uint64_t word = le64(bytes.data + at);

		if (word - lowest < extent && looks_like_address(word) &&
		    ranges_overlap(allocations, (struct range){ word, word + 1 }))
			return at;
	}
	return bytes.len;
}

bool pointer_may_be_tokens(uint64_t word)
{
	return (uint32_t)word < TOKEN_IDS && word >> 32 < TOKEN_IDS;
}

static bool touches(size_t word_at, size_t at, size_t len)
{
	return word_at < at + len && at < word_at + sizeof(uint64_t);
}

bool word_may_be_pointer(const struct record *record, size_t at)
{
	vec_each(field, &record->fields)
		if (((field_is_hash(field) || field->type == FIELD_NAME ||
		      field->type == FIELD_LABEL || field->type == FIELD_FILE_PATH) &&
		     touches(at, field->at, field->len)) ||
		    (field->size_at && touches(at, field->size_at, sizeof(uint64_t))))
			return false;
	return true;
}
