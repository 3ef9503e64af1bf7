/* Which of a job's names the user's patterns ask to rename. */
#ifndef NAMES_MATCHED_H
#define NAMES_MATCHED_H

#include "names/learned.h"
#include "policy/policy.h"

/* Valid when zeroed. */
struct name_selection {
	struct used_texts parts; /* of all names, chosen or not */
	VEC(struct span) chosen; /* of those; sorted */
	/* For each of names.records: itself, or the symbol that it was cut from. */
	VEC(struct span) whole_records;
	bool has_undefined_record; /* one matches, and no code that was learned has its name */
};

/* The result points into `names`. Sets `has_chosen` of the policy's patterns. */
bool names_select(const struct names *names, const struct policy *policy,
		  struct name_selection *selection_ret, struct error *err);
void name_selection_free(struct name_selection *selection);

/* For sorting spans: the shorter first, then by their bytes. */
int shorter_first(const void *a, const void *b);

#endif
