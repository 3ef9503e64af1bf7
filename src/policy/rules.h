/* What to look for, and what each kind of finding leads to. */
#ifndef POLICY_RULES_H
#define POLICY_RULES_H

#include "base/pattern.h"
#include "findings/finding.h"

struct rules {
	kind_set keep, remove, accept;
	struct patterns patterns;
	struct limits limits;
	bool want_values, want_folders;
};

enum action rules_decide(const struct rules *rules, enum kind kind, enum remedy remedy);

static inline bool rules_remove(const struct rules *rules, enum kind kind)
{
	return rules->remove & KIND_BIT(kind);
}

#endif
