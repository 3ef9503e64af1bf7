#include "code/elf/kernel_metadata.h"

#include "base/text.h"
#include "code/elf/msgpack.h"

#define HASHED_FORMAT "0:0:"

/* Takes a whole value. What it returns is the value's head. */
static struct msgpack_item take_value(struct cursor *c)
{
	struct msgpack_item head = msgpack_next(c);

	for (uint64_t left = msgpack_items(head); left && !c->overrun; left--)
		left += msgpack_items(msgpack_next(c));
	return head;
}

static struct span taken_since(struct span before, const struct cursor *c)
{
	return span_cut(before, 0, before.len - c->rest.len);
}

static void take_kernel(struct cursor *c, struct metadata_entry *kernel)
{
	struct msgpack_item map = msgpack_next(c);

	c->overrun |= map.type != MSGPACK_MAP;
	for (uint64_t left = map.count; left && !c->overrun; left--) {
		struct span key = take_value(c).text, value = take_value(c).text;

		if (span_is(key, ".name"))
			kernel->name = value;
		if (span_is(key, ".symbol"))
			kernel->symbol = value;
		kernel->runs_unasked |= span_is(key, ".kind") && !span_is(value, "normal");
		kernel->is_enqueued |= span_is(key, ".device_enqueue_symbol");
	}
}

static bool take_list(struct cursor *c, bool of_formats, struct kernel_metadata *metadata,
		      struct error *err)
{
	struct span before = c->rest;
	struct msgpack_item array = msgpack_next(c);
	struct metadata_list list = { .head = taken_since(before, c),
				      .entries.from = metadata->entries.len };

	c->overrun |= array.type != MSGPACK_ARRAY;
	for (uint64_t left = array.count; left && !c->overrun; left--) {
		struct metadata_entry entry = { .is_format = of_formats };

		before = c->rest;
		if (of_formats)
			entry.name = take_value(c).text;
		else
			take_kernel(c, &entry);
		entry.bytes = taken_since(before, c);
		if (!vec_push(&metadata->entries, err, entry))
			return false;
	}
	list.entries.to = metadata->entries.len;
	return vec_push(&metadata->lists, err, list);
}

bool kernel_metadata_parse(struct span document, struct kernel_metadata *metadata,
			   struct error *err)
{
	struct cursor c = { .rest = document };
	struct msgpack_item map = msgpack_next(&c);

	metadata->lists.len = metadata->entries.len = 0;
	for (uint64_t left = map.count; left && !c.overrun; left--) {
		struct span key = take_value(&c).text;
		bool of_formats = span_is(key, "amdhsa.printf");

		if (!of_formats && !span_is(key, "amdhsa.kernels"))
			take_value(&c);
		else if (!take_list(&c, of_formats, metadata, err))
			return false;
	}
	metadata->len = document.len - c.rest.len;
	return (map.type == MSGPACK_MAP && !c.overrun && span_is_zero(c.rest)) ||
	       fail(err, ST_CORRUPT, "the kernel metadata is damaged");
}

void kernel_metadata_free(struct kernel_metadata *metadata)
{
	free(metadata->lists.at);
	free(metadata->entries.at);
}

bool format_hash(const struct metadata_entry *format, uint64_t *hash_ret)
{
	struct span text = format->name;
	size_t at = strlen(HASHED_FORMAT);

	*hash_ret = 0;
	if (!span_starts(text, HASHED_FORMAT))
		return false;
	for (; at < text.len && hex_value(text.data[at]) >= 0; at++)
		*hash_ret = *hash_ret << 4 | (uint64_t)hex_value(text.data[at]);
	return at < text.len && text.data[at] == ',' && *hash_ret > UINT32_MAX;
}
