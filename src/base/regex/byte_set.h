/* Sets of byte values. */
#ifndef BASE_REGEX_BYTE_SET_H
#define BASE_REGEX_BYTE_SET_H

#include <stdbool.h>
#include <stdint.h>

#define BYTE_VALUES 256

struct byte_set {
	uint64_t words[BYTE_VALUES / 64];
};

static inline bool byte_set_has(const struct byte_set *set, unsigned byte)
{
	return set->words[byte / 64] >> byte % 64 & 1;
}

static inline void byte_set_add(struct byte_set *set, unsigned byte)
{
	set->words[byte / 64] |= (uint64_t)1 << byte % 64;
}

static inline void byte_set_join(struct byte_set *set, const struct byte_set *more)
{
	for (unsigned i = 0; i < BYTE_VALUES / 64; i++)
		set->words[i] |= more->words[i];
}

static inline unsigned byte_set_count(const struct byte_set *set)
{
	unsigned count = 0;

	for (unsigned i = 0; i < BYTE_VALUES / 64; i++)
		count += (unsigned)__builtin_popcountll(set->words[i]);
	return count;
}

#endif
