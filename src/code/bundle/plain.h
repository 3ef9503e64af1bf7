/* The plain offload bundle: a count, then an offset, a size and an id for each entry. */
#ifndef CODE_BUNDLE_PLAIN_H
#define CODE_BUNDLE_PLAIN_H

#include "code/bundle/members.h"

struct bundle_entry {
	uint64_t offset, size;
	struct span id;
	bool skipped; /* the walk passes over it */
};

/* In the table's order. Several may name the same bytes. */
struct bundle_entries {
	struct bundle_entry *at;
	size_t len, cap;
};

/* `bytes` may run on past the bundle. */
bool bundle_parse_entries(struct span bytes, const struct limits *limits,
			  struct bundle_entries *entries_ret, struct error *err);
bool bundle_members(const struct bundle_entries *entries, struct members *members_ret,
		    struct error *err);
/* Rewrites the bundle without its skipped entries, with zeros after it. The others keep their order
 * and their alignment. */
bool bundle_compact(struct mut_span bundle, const struct bundle_entries *entries,
		    const struct members *members, size_t *len_ret, struct error *err);

#endif
