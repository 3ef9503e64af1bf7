#include "code/bundle/members.h"

#include "base/text.h"
#include "code/code.h"
#include "code/inspect_region.h"

bool members_add(struct members *members, size_t from, size_t len, enum member_role role,
		 struct error *err)
{
	members->len = max_size(members->len, from + len);
	return !len || vec_push(&members->list, err, (struct member){ { from, from + len }, role });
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

/* An id that names a GPU target is safe to show; any other could be anything. */
static bool names_a_target(struct span id)
{
	for (size_t i = 0; i < id.len; i++)
		if (!is_alnum(id.data[i]) && !is_one_of(id.data[i], "-_:+."))
			return false;
	return span_starts(id, "hip") || span_starts(id, "host-") || span_starts(id, "openmp-");
}

static bool inspect_code(struct inspection *ins, struct span bytes, struct span id,
			 const char *container, size_t number)
{
	/* The host entry of a bundle is empty, or a lone NUL. */
	if (span_is_zero(bytes))
		return true;

	const char *entry =
		id.len && (ins->rules->want_values || names_a_target(id))
			? inspection_label(ins, id)
			: arena_printf(&ins->found->text, ins->err, "member %zu", number);
	return entry && code_inspect_member(ins, bytes, container, entry);
}

static bool inspect_file_names(struct inspection *ins, struct span names, size_t offset)
{
	for (size_t at = 0, len; at < names.len; at += len + 1) {
		len = span_find_byte(span_from(names, at), '\n');

		struct region name = { span_string(span_cut(names, at, len)), offset + at };
		name.bytes.len -= span_ends(name.bytes, "/");
		if (!region_inspect_name(ins, &name, KIND_SOURCE_PATH, REMEDY_SAFE))
			return false;
	}
	return true;
}

static bool inspect_each(struct inspection *ins, struct span bytes, const struct members *members,
			 const char *container)
{
	size_t at = 0, number = 0;

	vec_each(member, &members->list) {
		size_t from = member->where.from;
		struct region region = { span_range(bytes, member->where), from,
					 .fixed = "it is in a table that the loader reads" };
		bool ok = region_unowned(ins, span_cut(bytes, at, from - at), at, KIND_LEFTOVER);

		if (member->role == MEMBER_CODE)
			ok = ok && inspect_code(ins, region.bytes, member->id, container, ++number);
		else if (member->role == MEMBER_FILE_NAMES)
			ok = ok && inspect_file_names(ins, region.bytes, from);
		else
			ok = ok && region_inspect(ins, &region);
		if (!ok)
			return false;
		at = member->where.to;
	}
	return region_unowned(ins, span_cut(bytes, at, members->len - at), at, KIND_LEFTOVER);
}

bool members_inspect(struct inspection *ins, struct span bytes, members_parser *parse,
		     const char *container, size_t *len_ret)
{
	struct members members = { 0 };
	bool ok = parse(bytes, &ins->rules->limits, &members, ins->err) &&
		  inspect_each(ins, bytes, &members, container);

	*len_ret = members.len;
	free(members.list.at);
	return ok;
}
