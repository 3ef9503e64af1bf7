/* Proves that a scrubbed capture is its original, but for what the policy lets a scrub change. */
#ifndef COMPARE_COMPARE_H
#define COMPARE_COMPARE_H

#include "engine/plan.h"

/* Comparing goes on after a difference, but only so many are described. */
#define DIFFERENCES_KEPT 20

struct difference {
	const char *file; /* in the original, unless only the scrubbed capture has it */
	const char *what;
};

/* Valid when zeroed. */
struct comparison_result {
	VEC(struct difference) first;
	uint64_t differences;
	uint64_t records, references, code_files, buffers;
	struct arena text;
};

/* Both plans are of PURPOSE_CHECK; they supply only the layout, and which files are code. */
bool compare_captures(const struct plan *original, const struct plan *scrubbed,
		      struct comparison_result *result_ret, struct error *err);
void comparison_free(struct comparison_result *result);

#endif
