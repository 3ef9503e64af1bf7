/* Finds the few acceptances that may fit a finding, among the thousands that a policy can hold. */
#ifndef POLICY_ACCEPTANCE_INDEX_H
#define POLICY_ACCEPTANCE_INDEX_H

#include "base/digest.h"
#include "base/terms.h"

struct acceptances;

/* The tag of each term is the number of an acceptance. Valid when zeroed. */
struct acceptance_index {
	/* What each match of a pattern starts with, in lower case. A pattern of which that is not
	 * known has the empty word. */
	struct terms words;
	struct terms digests; /* fingerprints, and the digests of values */
	struct terms salts;   /* a value's length and then a salt, each pair once */
	struct table salt_pairs;
	struct arena text;
};

struct candidates {
	size_t *at;
	size_t len, cap;
};

/* Call it once, when the list is complete. */
bool acceptance_index_make(struct acceptances *list, struct error *err);
void acceptance_index_free(struct acceptance_index *index);

/* Appends the numbers of those whose pattern or digest may fit the value, with repeats. */
bool acceptance_candidates(const struct acceptances *list, struct span value,
			   struct candidates *candidates, struct error *err);

#endif
