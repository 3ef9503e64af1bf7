/* What the user asked for: the same for scrub, check and compare. */
#ifndef POLICY_POLICY_H
#define POLICY_POLICY_H

#include "policy/rules.h"

#include <stdatomic.h>

enum buffer_mode {
	BUFFERS_AUTO, /* read only if there are patterns */
	BUFFERS_SKIP,
	BUFFERS_SCAN,
};

struct acceptance {
	enum kind kind;
	struct digest fingerprint;
	const char *reason;
	atomic_bool used;
};

/* The part of a capture that is wanted. Zeroed, it is all of it. */
struct cut {
	VEC(uint64_t) processes; /* their pids; empty for all */
	bool has_until;
	uint64_t until; /* the last sequence number to keep */
};

struct policy {
	struct rules rules;
	VEC(struct acceptance) acceptances;
	enum buffer_mode buffers;
	uint64_t keep_buffers_below; /* inputs shorter than this are not withheld */
	struct cut cut;
	struct patterns renames;
	const char *map_path; /* may be NULL */
	struct arena text;
};

struct choices {
	kind_set keep, remove;
};

/* Adds one kind to a set. Refuses a kind that has no removal, or that is in the other set. */
bool choices_add(struct choices *choices, const char *name, bool remove, struct error *err);
/* Lays `choices` over what the policy says so far. */
void policy_choose(struct policy *policy, struct choices choices);
bool policy_load(struct policy *policy, const char *path, struct error *err);

struct policy policy_default(void);
struct acceptance *policy_acceptance(const struct policy *policy, const struct image *image,
				     enum kind kind);
void policy_free(struct policy *policy);

#endif
