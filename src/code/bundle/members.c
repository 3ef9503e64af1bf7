#include "code/bundle/members.h"

#include "code/reading.h"

bool members_add(struct members *members, size_t from, size_t len, enum member_role role,
		 struct error *err)
{
	members->len = max_size(members->len, from + len);
	return !len || vec_push(&members->list, err,
				(struct member){ .where = { .from = from, .to = from + len },
						 .role = role });
}

static int by_offset(const void *a, const void *b)
{
	const struct member *x = a, *y = b;
	int order = order_of(x->where.from, y->where.from);

	return order ? order : order_of((uintptr_t)x->id.data, (uintptr_t)y->id.data);
}

bool members_finish(struct members *members, struct error *err)
{
	size_t kept = 0;

	vec_sort(&members->list, by_offset);
	vec_each(member, &members->list) {
		const struct member *last = kept ? &members->list.at[kept - 1] : NULL;

		if (!last || member->where.from >= last->where.to)
			members->list.at[kept++] = *member;
		else if (member->where.from != last->where.from ||
			 member->where.to != last->where.to || member->role != last->role)
			return fail(err, ST_CORRUPT, "entries overlap at offset %zu",
				    member->where.from);
		else if (last->skipped)
			members->list.at[kept - 1] = *member;
	}
	members->list.len = kept;
	return true;
}

static bool read_file_names(struct reading *r, struct span names)
{
	for (size_t at = 0, len; at < names.len; at += len + 1) {
		len = span_find_byte(span_from(names, at), '\n');

		struct span line = span_cut(names, at, len), text = span_string(line);
		struct region name = reading_at(r, text, REGION_FILE_NAME);

		name.kind = KIND_SOURCE_PATH;
		name.bytes.len -= span_ends(text, "/");
		if (!reading_region(r, &name) || !reading_padding(r, span_from(line, text.len)))
			return false;
	}
	return true;
}

static bool read_member(struct reading *r, const struct member *member, const char *container,
			size_t number)
{
	struct span bytes = span_range(r->part.bytes, member->where);
	struct region table = reading_at(r, bytes, REGION_TEXT);

	if (member->role == MEMBER_FILE_NAMES)
		return read_file_names(r, bytes);
	if (member->role != MEMBER_CODE) {
		table.fixed = "it is in a table that the loader reads";
		table.names_only = r->part.format == CODE_STATIC_ARCHIVE;
		return reading_region(r, &table);
	}
	/* The host entry of a bundle is empty, or a lone NUL. */
	if (member->skipped || span_is_zero(bytes))
		return true;
	return reading_member(r, (struct code_part){ .bytes = bytes,
						     .container = container,
						     .id = member->id,
						     .number = number });
}

bool members_read(struct reading *r, const struct members *members, const char *container)
{
	struct span bytes = r->part.bytes;
	size_t at = 0, number = 0;

	if (!reading_begin(r))
		return false;
	vec_each(member, &members->list) {
		number += member->role == MEMBER_CODE;
		if (!reading_padding(r, span_cut(bytes, at, member->where.from - at)) ||
		    !read_member(r, member, container, number))
			return false;
		at = member->where.to;
	}
	return reading_padding(r, span_from(bytes, at));
}

bool members_parse_and_read(struct reading *r, members_parser *parse)
{
	struct members members = { 0 };
	bool ok = parse(r->part.bytes, r->limits, &members, r->err) &&
		  members_read(r, &members, code_format_name(r->part.format));

	free(members.list.at);
	return ok;
}
