/* Kernels and variables, such as those that a code file defines, by the digests of their names. */
#ifndef FINDINGS_DEFINITIONS_H
#define FINDINGS_DEFINITIONS_H

#include "base/digest.h"
#include "base/memory.h"

/* __hipRegisterVar keeps only this much of a name. */
#define RECORD_NAME_CUT 255

/* Valid when zeroed. */
struct defined_names {
	VEC(struct digest) names;
	bool is_unreadable; /* in part, so it may define others too */
};

/* A long variable's name is also added as a record would cut it. */
bool definitions_add(struct defined_names *defined, struct span name, bool is_variable,
		     struct error *err);
/* Call it after the last name is added. It drops repeats. */
void definitions_sort(struct defined_names *defined);
bool definitions_has(const struct defined_names *defined, struct span name);
bool definitions_has_digest(const struct defined_names *defined, struct digest name);

#endif
