/* What `compare` found, as reports see it. */
#ifndef RESULT_COMPARISON_H
#define RESULT_COMPARISON_H

#include "base/memory.h"
#include "result/version_range.h"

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
	struct version_range versions;
	struct arena text;
};

#endif
