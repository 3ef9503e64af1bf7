/* What LLVM's new offload driver puts in .llvm.offloading: one binary after another, each with a
 * header, an entry, a string table and an image. */
#include "code/bundle/members.h"

#define HEADER_SIZE 32
#define ENTRY_SIZE 40

bool offload_binary_probe(struct span head)
{
	return span_starts(head, "\x10\xff\x10\xad");
}

static bool parse_one(struct span bytes, size_t at, struct members *members, struct error *err)
{
	struct span rest = span_from(bytes, at);

	if (rest.len < HEADER_SIZE || !offload_binary_probe(rest) || le64(rest.data + 8) > rest.len)
		return fail(err, ST_CORRUPT, "the offload binary at offset %zu is damaged", at);

	/* The last field is the entry's size in version 1, and a count of entries in version 2. */
	uint32_t version = le32(rest.data + 4);
	uint64_t entry = le64(rest.data + 16);
	if (version != 1 && (version != 2 || le64(rest.data + 24) != 1))
		return fail(err, ST_CORRUPT, "an offload binary of unknown version %u", version);
	rest.len = le64(rest.data + 8);
	if (entry < HEADER_SIZE || !span_holds(rest, entry, ENTRY_SIZE))
		return fail(err, ST_CORRUPT, "the entry of an offload binary is out of bounds");

	uint64_t from = le64(rest.data + entry + 24), size = le64(rest.data + entry + 32);
	if (from < entry + ENTRY_SIZE || !span_holds(rest, from, size))
		return fail(err, ST_CORRUPT, "the image of an offload binary is out of bounds");
	return members_add(members, at, from, MEMBER_TABLE, err) &&
	       members_add(members, at + from, size, MEMBER_CODE, err) &&
	       members_add(members, at + from + size, rest.len - from - size, MEMBER_TABLE, err);
}

bool offload_binary_parse(struct span bytes, const struct limits *limits,
			  struct members *members_ret, struct error *err)
{
	for (size_t count = 1; members_ret->len < bytes.len; count++) {
		if (!limit_check(limits, LIMIT_ENTRIES, count, err) ||
		    !parse_one(bytes, members_ret->len, members_ret, err))
			return false;
		members_ret->len += span_zeros(span_from(bytes, members_ret->len));
	}
	return true;
}

bool offload_binary_inspect(struct inspection *ins, struct span bytes)
{
	size_t len;

	return members_inspect(ins, bytes, offload_binary_parse, "offload binary", &len);
}

bool offload_binary_read(struct reading *r)
{
	return members_parse_and_read(r, offload_binary_parse);
}
