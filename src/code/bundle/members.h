/* The containers that are a table of members: plain offload bundles, static archives and LLVM's
 * offload binaries. */
#ifndef CODE_MEMBERS_H
#define CODE_MEMBERS_H

#include "base/limit.h"
#include "base/ranges.h"

enum member_role {
	MEMBER_CODE,
	MEMBER_TABLE,      /* the container's own headers and names */
	MEMBER_FILE_NAMES, /* names that nothing looks up, ended by line breaks */
};

struct member {
	struct range where;
	enum member_role role;
	struct span id; /* of a bundle entry */
	bool skipped;   /* the walk passes over it */
};

/* Parsers give them sorted by offset, none empty and none overlapping. */
struct members {
	VEC(struct member) list;
	size_t len; /* of the container, which may end before its span does */
};

typedef bool members_parser(struct span bytes, const struct limits *limits,
			    struct members *members_ret, struct error *err);

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"

members_parser bundle_parse, static_archive_parse, offload_binary_parse;

struct reading;

/* Yields each member, and the bytes between them. */
bool members_read(struct reading *r, const struct members *members, const char *container);
bool members_parse_and_read(struct reading *r, members_parser *parse);
bool static_archive_read(struct reading *r);
bool offload_binary_read(struct reading *r);

bool static_archive_probe(struct span head);
bool offload_binary_probe(struct span head);

/* For the parsers: */
bool members_add(struct members *members, size_t from, size_t len, enum member_role role,
		 struct error *err);
/* Sorts; drops entries that name the very same bytes; refuses any other overlap. */
bool members_finish(struct members *members, struct error *err);

#endif
