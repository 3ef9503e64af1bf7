#include "code/elf/msgpack.h"

/* MessagePack's tags from 0xc0 to 0xdf: how wide their length is, and what else follows. */
static const struct {
	uint8_t type, length_width, extra;
} long_tags[32] = {
	[0x04] = { .length_width = 1 },
	[0x05] = { .length_width = 2 },
	[0x06] = { .length_width = 4 },
	[0x07] = { .length_width = 1, .extra = 1 },
	[0x08] = { .length_width = 2, .extra = 1 },
	[0x09] = { .length_width = 4, .extra = 1 },
	[0x0a] = { .extra = 4 },
	[0x0b] = { .extra = 8 },
	[0x0c] = { .extra = 1 },
	[0x0d] = { .extra = 2 },
	[0x0e] = { .extra = 4 },
	[0x0f] = { .extra = 8 },
	[0x10] = { .extra = 1 },
	[0x11] = { .extra = 2 },
	[0x12] = { .extra = 4 },
	[0x13] = { .extra = 8 },
	[0x14] = { .extra = 2 },
	[0x15] = { .extra = 3 },
	[0x16] = { .extra = 5 },
	[0x17] = { .extra = 9 },
	[0x18] = { .extra = 17 },
	[0x19] = { .type = MSGPACK_STRING, .length_width = 1 },
	[0x1a] = { .type = MSGPACK_STRING, .length_width = 2 },
	[0x1b] = { .type = MSGPACK_STRING, .length_width = 4 },
	[0x1c] = { .type = MSGPACK_ARRAY, .length_width = 2 },
	[0x1d] = { .type = MSGPACK_ARRAY, .length_width = 4 },
	[0x1e] = { .type = MSGPACK_MAP, .length_width = 2 },
	[0x1f] = { .type = MSGPACK_MAP, .length_width = 4 },
};

static struct msgpack_item msgpack_long_item(struct cursor *c, unsigned index)
{
	struct msgpack_item item = { .type = long_tags[index].type };
	uint64_t length = cursor_be(c, long_tags[index].length_width);

	if (item.type == MSGPACK_ARRAY || item.type == MSGPACK_MAP)
		item.count = length;
	else if (item.type == MSGPACK_STRING)
		item.text = cursor_take(c, length);
	else
		cursor_take(c, length + long_tags[index].extra);
	return item;
}

struct msgpack_item msgpack_next(struct cursor *c)
{
	unsigned tag = (unsigned)cursor_le(c, 1);

	if (tag - 0xa0 < 32)
		return (struct msgpack_item){ .type = MSGPACK_STRING,
					      .text = cursor_take(c, tag - 0xa0) };
	if (tag - 0x80 < 32)
		return (struct msgpack_item){ .type = tag < 0x90 ? MSGPACK_MAP : MSGPACK_ARRAY,
					      .count = tag & 15 };
	if (tag - 0xc0 < 32)
		return msgpack_long_item(c, tag - 0xc0);
	return (struct msgpack_item){ .type = MSGPACK_SCALAR };
}
