/* The content hash that names a capture's stored files. */
#ifndef CAPTURE_HASH_H
#define CAPTURE_HASH_H

#include "base/span.h"

#define HASH_SIZE 16

struct hash {
	uint64_t lo, hi; /* both zero means that nothing was stored */
};

struct hash_name {
	char text[33];
};

struct hash content_hash(struct span bytes);
/* The hash of what gave `so_far`, followed by `bytes`. */
struct hash hash_continue(struct hash so_far, struct span bytes);
struct hash hash_of_zeros(uint64_t len);
struct hash_name hash_name(struct hash hash);
/* Exactly 32 lowercase digits, as replay spells them. */
bool hash_parse(struct span text, struct hash *hash_ret);

static inline struct hash hash_at(const uint8_t *bytes)
{
	return (struct hash){ le64(bytes), le64(bytes + 8) };
}

static inline void hash_put(uint8_t *bytes, struct hash hash)
{
	put_le(bytes, 8, hash.lo);
	put_le(bytes + 8, 8, hash.hi);
}

static inline bool hash_is_none(struct hash hash)
{
	return !(hash.lo | hash.hi);
}

static inline int hash_order(struct hash a, struct hash b)
{
	return a.lo != b.lo ? order_of(a.lo, b.lo) : order_of(a.hi, b.hi);
}

#endif
