/* A static archive's index of symbols, and the file names of its members. */
#include "code/bundle/members.h"
#include "code/code_names.h"

#define HEADER_SIZE 60
#define NAME_SIZE 16

/* The index's names, each ended by a NUL, come after its table of offsets. */
static struct span index_strings(struct span member_name, struct span index)
{
	struct cursor c = { .rest = index };

	if (span_starts(member_name, "/")) {
		size_t width = span_starts(member_name, "/SYM64/") ? 8 : 4;

		cursor_take(&c, min_size(cursor_be(&c, width), index.len) * width);
	} else {
		size_t width = span_starts(member_name, "__.SYMDEF_64") ? 8 : 4;

		cursor_take(&c, cursor_le(&c, width));
		cursor_take(&c, width);
	}
	return c.rest;
}

static bool add_index(struct span strings, struct code_names *names, struct error *err)
{
	while (strings.len) {
		struct code_name name = { .text = span_string(strings),
					  .use = NAME_LOCAL,
					  .place = "archive index" };

		if (!code_names_add(names, name, err))
			return false;
		strings = span_from(strings, min_size(name.text.len + 1, strings.len));
	}
	return true;
}

static bool add_members(struct span archive, const struct members *members,
			struct code_names *names, struct error *err)
{
	struct code_name file = { .use = NAME_WORDS, .place = "archive member name" };

	vec_each(member, &members->list) {
		struct span bytes = span_range(archive, member->where);
		bool is_header = bytes.len == HEADER_SIZE && span_ends(bytes, "`\n");

		if (member->role == MEMBER_CODE)
			continue;
		if (member->role == MEMBER_TABLE && !is_header) {
			if (file.text.len &&
			    !add_index(index_strings(file.text, bytes), names, err))
				return false;
			continue;
		}
		file.text = member->role == MEMBER_TABLE ? span_cut(bytes, 0, NAME_SIZE) : bytes;
		if (!code_names_add(names, file, err))
			return false;
	}
	return true;
}

bool static_archive_names(struct span bytes, const struct limits *limits, struct code_names *names,
			  struct error *err)
{
	struct members members = { 0 };

	names->image_parses = static_archive_parse(bytes, limits, &members, err);

	bool ok = names->image_parses && add_members(bytes, &members, names, err);
	free(members.list.at);
	return ok;
}
