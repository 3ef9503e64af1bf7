/* Finds the triggers of all patterns in one pass, with Vectorscan or Hyperscan. */
#ifndef BASE_REGEX_PREFILTER_H
#define BASE_REGEX_PREFILTER_H

#include "base/memory.h"

struct prefilter;

/* One thread's state; valid when zeroed. */
struct prefilter_scratch {
	void *state;
	unsigned serial; /* of the prefilter that it fits */
};

/* Is told where each trigger ends, in order; some are told again later. False ends the scan. */
typedef bool trigger_fn(void *context, size_t pattern, size_t end);

/* `patterns` has a number for each trigger. *filter_ret is NULL where the build or the CPU lacks
 * the library, or the library gives up: the search is then slower, and finds the same. */
bool prefilter_make(const struct strings *triggers, const unsigned *patterns,
		    struct prefilter **filter_ret, struct error *err);
/* Being ended by `found` is no failure. */
bool prefilter_scan(const struct prefilter *filter, struct prefilter_scratch *scratch,
		    struct span bytes, trigger_fn *found, void *context, struct error *err);
void prefilter_free(struct prefilter *filter);
void prefilter_scratch_free(struct prefilter_scratch *scratch);
/* NULL if the build lacks the library. */
const char *prefilter_version(void);

#endif
