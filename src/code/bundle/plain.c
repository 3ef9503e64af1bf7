/* The plain offload bundle: a count, then an offset, a size and an id for each entry. */
#include "code/bundle/members.h"

#define SMALLEST_ENTRY 24

bool bundle_parse(struct span bytes, const struct limits *limits, struct members *members_ret,
		  struct error *err)
{
	struct cursor c = { bytes };

	cursor_take(&c, strlen(BUNDLE_MAGIC));
	uint64_t count = cursor_le(&c, 8);
	if (c.overrun || count > c.rest.len / SMALLEST_ENTRY)
		return fail(err, ST_CORRUPT, "the bundle's table is cut short");
	if (!limit_check(limits, LIMIT_ENTRIES, count, err))
		return false;

	for (size_t i = 0; i < count; i++) {
		uint64_t offset = cursor_le(&c, 8), size = cursor_le(&c, 8);
		struct span id = cursor_take(&c, cursor_le(&c, 8));

		if (c.overrun)
			return fail(err, ST_CORRUPT, "the bundle's table is cut short");
		if (!size)
			continue;
		if (!span_holds(bytes, offset, size))
			return fail(err, ST_CORRUPT, "entry %zu ends past the bundle's %zu bytes",
				    i, bytes.len);
		if (!members_add(members_ret, offset, size, MEMBER_CODE, err))
			return false;
		members_ret->list.at[members_ret->list.len - 1].id = id;
	}
	return members_add(members_ret, 0, bytes.len - c.rest.len, MEMBER_TABLE, err) &&
	       members_finish(members_ret, err);
}
