/* What LLVM's new offload driver puts in .llvm.offloading: one binary after another, each with a
 * header, entries, a string table and the entries' images. */
#include "code/bundle/members.h"

#define HEADER_SIZE 32
#define ENTRY_SIZE 40
#define NEWEST_VERSION 2

struct offload_parser {
	struct span bytes;
	const struct limits *limits;
	struct members *members;
	uint64_t entries; /* so far */
	struct error *err;
};

bool offload_binary_probe(struct span head)
{
	return span_starts(head, "\x10\xff\x10\xad");
}

/* Offsets come out within `binary`. An entry that only carries strings has no image. */
static bool parse_images(struct offload_parser *p, struct span binary, struct members *images)
{
	/* The last field is the entry's size in version 1, and a count of entries in version 2. */
	uint64_t first = le64(binary.data + 16),
		 count = le32(binary.data + 4) == 1 ? 1 : le64(binary.data + 24);

	if (first < HEADER_SIZE || first > binary.len || count > (binary.len - first) / ENTRY_SIZE)
		return fail(p->err, ST_CORRUPT, "the entry of an offload binary is out of bounds");
	p->entries += max_size(count, 1);
	if (!limit_check(p->limits, LIMIT_ENTRIES, p->entries, p->err))
		return false;
	for (size_t at = first, end = first + count * ENTRY_SIZE; at < end; at += ENTRY_SIZE) {
		uint64_t from = le64(binary.data + at + 24), size = le64(binary.data + at + 32);

		if (!size)
			continue;
		if (from < end || !span_holds(binary, from, size))
			return fail(p->err, ST_CORRUPT,
				    "the image of an offload binary is out of bounds");
		if (!members_add(images, from, size, MEMBER_CODE, p->err))
			return false;
	}
	return members_finish(images, p->err);
}

/* All that is no image counts as the table. */
static bool add_members(struct offload_parser *p, size_t base, size_t len,
			const struct members *images)
{
	size_t at = 0;

	vec_each(image, &images->list) {
		struct range where = image->where;

		if (!members_add(p->members, base + at, where.from - at, MEMBER_TABLE, p->err) ||
		    !members_add(p->members, base + where.from, where.to - where.from, MEMBER_CODE,
				 p->err))
			return false;
		at = where.to;
	}
	return members_add(p->members, base + at, len - at, MEMBER_TABLE, p->err);
}

static bool parse_one(struct offload_parser *p, size_t at)
{
	struct span binary = span_from(p->bytes, at);

	if (binary.len < HEADER_SIZE || !offload_binary_probe(binary) ||
	    le64(binary.data + 8) > binary.len)
		return fail(p->err, ST_CORRUPT, "the offload binary at offset %zu is damaged", at);

	uint32_t version = le32(binary.data + 4);
	if (!version || version > NEWEST_VERSION)
		return fail(p->err, ST_CORRUPT, "an offload binary of unknown version %u", version);
	binary.len = le64(binary.data + 8);

	struct members images = { 0 };
	bool ok = parse_images(p, binary, &images) && add_members(p, at, binary.len, &images);

	free(images.list.at);
	return ok;
}

bool offload_binary_parse(struct span bytes, const struct limits *limits,
			  struct members *members_ret, struct error *err)
{
	struct offload_parser p = {
		.bytes = bytes, .limits = limits, .members = members_ret, .err = err
	};

	while (members_ret->len < bytes.len) {
		if (!parse_one(&p, members_ret->len))
			return false;
		members_ret->len += span_zeros(span_from(bytes, members_ret->len));
	}
	return true;
}

bool offload_binary_read(struct reading *r)
{
	return members_parse_and_read(r, offload_binary_parse);
}
