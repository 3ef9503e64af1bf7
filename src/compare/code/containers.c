/* Containers keep their tables and their members' places. */
#include "compare/code/formats.h"

#include "code/code.h"

/* Each name ends in a line break, and often in a slash before that. */
static bool explain_member_names(struct checker *c, struct pair names)
{
	for (size_t at = 0, len; at < names.old.len; at += len + 1) {
		len = span_find_byte(span_from(names.old, at), '\n');

		struct pair line = pair_cut(names, at, len);
		struct pair name = pair_at(line, span_string(line.old));
		explain_zeros(c, pair_from(line, name.old.len), by_default(KIND_LEFTOVER));
		name = pair_cut(name, 0, name.old.len - span_ends(name.old, "/"));
		if (!explain_file_name(c, name, by_default(KIND_SOURCE_PATH)))
			return false;
	}
	return true;
}

static bool compare_each(struct checker *c, struct pair p, const struct members *members)
{
	size_t at = 0, number = 0;

	vec_each(member, &members->list) {
		struct pair bytes = pair_range(p, member->where);

		explain_zeros(c, pair_cut(p, at, member->where.from - at),
			      by_default(KIND_LEFTOVER));
		number += member->role == MEMBER_CODE;
		/* An archive's index holds symbols' names; a bundle's table holds none. */
		if (member->role == MEMBER_TABLE && code_format_of(p.old) == CODE_STATIC_ARCHIVE)
			explain_aliases(c, bytes);
		if (member->role == MEMBER_FILE_NAMES && !explain_member_names(c, bytes))
			return false;
		if (member->role == MEMBER_CODE && !compare_code(c, bytes))
			return fail_in(c->err, "member %zu", number);
		at = member->where.to;
	}
	explain_zeros(c, pair_cut(p, at, members->len - at), by_default(KIND_LEFTOVER));
	return require_equal(c, pair_cut(p, 0, members->len), "the container");
}

bool compare_members(struct checker *c, struct pair p, members_parser *parse, size_t *len_ret)
{
	struct members members = { 0 };
	bool ok = parse(p.old, &c->rules->limits, &members, c->err);

	if (ok)
		ok = members.len <= p.new.len ? compare_each(c, p, &members)
					      : require_equal(c, p, "the container");
	*len_ret = members.len;
	free(members.list.at);
	return ok;
}

static bool compare_whole(struct checker *c, struct pair p, members_parser *parse)
{
	size_t len;

	if (!compare_members(c, p, parse, &len))
		return false;
	explain_zeros(c, pair_from(p, len), by_default(KIND_LEFTOVER));
	return require_equal(c, p, "the container");
}

static bool compare_by_format(struct checker *c, struct pair p)
{
	enum code_format format = code_format_of(p.old);

	if (format == CODE_BUNDLES)
		return compare_bundles(c, p);
	switch (p.old.len == p.new.len ? format : CODE_UNKNOWN) {
	case CODE_ELF:
		return compare_elf(c, p);
	case CODE_BITCODE:
		return compare_bitcode(c, p);
	case CODE_SPIRV:
		return compare_spirv(c, p);
	case CODE_STATIC_ARCHIVE:
		return compare_whole(c, p, static_archive_parse);
	case CODE_OFFLOAD_BINARY:
		return compare_whole(c, p, offload_binary_parse);
	default:
		return require_equal(c, p, "the file");
	}
}

static bool compare_changed(struct checker *c, struct pair p)
{
	bool ok = limit_check(&c->rules->limits, LIMIT_NESTING, c->depth++, c->err) &&
		  compare_by_format(c, p);
	c->depth--;
	if (ok && p.old.len == p.new.len)
		restore(p);
	return ok;
}

bool compare_code(struct checker *c, struct pair p)
{
	bool ok = pair_equal(p) || compare_changed(c, p);

	spill_release(p.old);
	spill_release(mut_view(p.new));
	return ok;
}
