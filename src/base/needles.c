#include "base/needles.h"

#include "base/text.h"

#include <strings.h>

/* Setting bit 5 folds case. It also folds other pairs of bytes, which only costs a comparison. */
static uint16_t start_hash(const uint8_t *bytes)
{
	return (uint16_t)((le32(bytes) | 0x20202020) * 0x9e3779b1u >> 16);
}

static size_t first_with_hash(const struct needles *set, uint16_t hash)
{
	size_t low = 0, high = set->list.len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (start_hash(set->list.at[middle].bytes) < hash)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool needles_add(struct needles *set, struct span value, enum needle_form form, enum kind kind,
		 struct error *err)
{
	struct needle added = { .len = (uint8_t)min_size(value.len, NEEDLE_MAX), form, kind };

	if (value.len < NEEDLE_MIN)
		return true;
	memcpy(added.bytes, value.data, added.len);

	uint16_t hash = start_hash(added.bytes);
	size_t at = first_with_hash(set, hash);
	for (; at < set->list.len && start_hash(set->list.at[at].bytes) == hash; at++) {
		const struct needle *old = &set->list.at[at];

		if (old->len == added.len && memcmp(old->bytes, added.bytes, added.len) == 0)
			return true;
	}
	if (!vec_reserve(&set->list, set->list.len + 1, err))
		return false;
	memmove(&set->list.at[at + 1], &set->list.at[at], (set->list.len++ - at) * sizeof added);
	set->list.at[at] = added;
	set->filter[hash >> 3] |= (uint8_t)(1 << (hash & 7));
	return true;
}

static bool stands_at(const struct needle *n, struct span subject, size_t at)
{
	size_t end = at + n->len;

	if (end > subject.len)
		return false;
	if (n->form == NEEDLE_BINARY)
		return memcmp(subject.data + at, n->bytes, n->len) == 0;
	if (n->form == NEEDLE_NUMBER && ((at && is_digit(subject.data[at - 1])) ||
					 (end < subject.len && is_digit(subject.data[end]))))
		return false;
	return strncasecmp((const char *)subject.data + at, (const char *)n->bytes, n->len) == 0;
}

static const struct needle *longest_at(const struct needles *set, struct span subject, size_t at)
{
	uint16_t hash = start_hash(subject.data + at);
	const struct needle *longest = NULL;

	for (size_t i = first_with_hash(set, hash);
	     i < set->list.len && start_hash(set->list.at[i].bytes) == hash; i++) {
		const struct needle *n = &set->list.at[i];

		if ((!longest || n->len > longest->len) && stands_at(n, subject, at))
			longest = n;
	}
	return longest;
}

const struct needle *needles_find(const struct needles *set, struct span subject, size_t *at)
{
	if (!set->list.len)
		return NULL;
	for (size_t i = *at; i + NEEDLE_MIN <= subject.len; i++) {
		uint16_t hash = start_hash(subject.data + i);

		if (!(set->filter[hash >> 3] >> (hash & 7) & 1))
			continue;
		const struct needle *found = longest_at(set, subject, i);
		if (found) {
			*at = i;
			return found;
		}
	}
	return NULL;
}

void needles_free(struct needles *set)
{
	free(set->list.at);
	set->list.at = NULL;
}
