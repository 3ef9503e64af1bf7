/* What the user asked for: the same for scrub, check and compare. */
#ifndef SCRUB_POLICY_H
#define SCRUB_POLICY_H

#include "code/inspection.h"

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

struct policy {
	struct rules rules;
	VEC(struct acceptance) acceptances;
	enum buffer_mode buffers;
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
