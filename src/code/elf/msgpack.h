/* Reads MessagePack, in which the kernel metadata is written, item by item. */
#ifndef CODE_ELF_MSGPACK_H
#define CODE_ELF_MSGPACK_H

#include "base/span.h"

enum msgpack_type { MSGPACK_SCALAR, MSGPACK_STRING, MSGPACK_ARRAY, MSGPACK_MAP };

struct msgpack_item {
	enum msgpack_type type;
	struct span text; /* of a string */
	uint64_t count;   /* of an array's elements, or a map's pairs */
};

/* Takes a whole scalar or string, but only the head of an array or map. */
struct msgpack_item msgpack_next(struct cursor *c);

/* How many more items belong to it directly. */
static inline uint64_t msgpack_items(struct msgpack_item item)
{
	return item.type == MSGPACK_MAP ? 2 * item.count : item.count;
}

#endif
