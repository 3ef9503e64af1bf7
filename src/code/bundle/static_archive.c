/* ar archives, in the GNU and BSD variants. */
#include "base/text.h"
#include "code/bundle/members.h"

#define MAGIC "!<arch>\n"
#define HEADER_SIZE 60
#define NAME_SIZE 16

bool static_archive_probe(struct span head)
{
	return span_starts(head, MAGIC);
}

static struct span trimmed(struct span field)
{
	while (field.len && field.data[field.len - 1] == ' ')
		field.len--;
	return field;
}

static enum member_role role_of(struct span name)
{
	if (span_is(name, "//"))
		return MEMBER_FILE_NAMES;
	if (span_is(name, "/") || span_is(name, "/SYM64/") || span_starts(name, "__.SYMDEF"))
		return MEMBER_TABLE;
	return MEMBER_CODE;
}

static bool parse_member(struct span bytes, size_t at, struct members *members, struct error *err)
{
	struct cursor c = { .rest = span_from(bytes, at) };
	struct span header = cursor_take(&c, HEADER_SIZE);
	uint64_t size, name_len = 0;

	if (!span_ends(header, "`\n") || !parse_decimal(trimmed(span_cut(header, 48, 10)), &size) ||
	    size > c.rest.len)
		return fail(err, ST_CORRUPT, "the archive member at offset %zu is damaged", at);

	struct span name = trimmed(span_cut(header, 0, NAME_SIZE));
	if (span_starts(name, "#1/")) { /* BSD: the name stands before the content */
		if (!parse_decimal(span_from(name, 3), &name_len) || name_len > size)
			return fail(err, ST_CORRUPT, "the name at offset %zu is damaged", at);
		name = span_cut(c.rest, 0, name_len);
	}
	size_t padding = min_size(size % 2, c.rest.len - size);
	at += HEADER_SIZE;
	return members_add(members, at - HEADER_SIZE, HEADER_SIZE, MEMBER_TABLE, err) &&
	       members_add(members, at, name_len, MEMBER_FILE_NAMES, err) &&
	       members_add(members, at + name_len, size - name_len, role_of(name), err) &&
	       members_add(members, at + size, padding, MEMBER_TABLE, err);
}

bool static_archive_parse(struct span bytes, const struct limits *limits,
			  struct members *members_ret, struct error *err)
{
	if (!members_add(members_ret, 0, strlen(MAGIC), MEMBER_TABLE, err))
		return false;
	for (size_t count = 1; members_ret->len < bytes.len; count++)
		if (!limit_check(limits, LIMIT_ENTRIES, count, err) ||
		    !parse_member(bytes, members_ret->len, members_ret, err))
			return false;
	return true;
}

bool static_archive_read(struct reading *r)
{
	return members_parse_and_read(r, static_archive_parse);
}
