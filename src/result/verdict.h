/* What a command concludes about one input. */
#ifndef RESULT_VERDICT_H
#define RESULT_VERDICT_H

#include <stdbool.h>

/* Zero is the cautious one. */
enum verdict {
	VERDICT_ERROR,
	VERDICT_FINDINGS,
	VERDICT_UNCHECKED,
	VERDICT_UNFINISHED, /* `reduce` was stopped, and what it has written passes the policy */
	VERDICT_PASSES,     /* with something kept against the defaults */
	VERDICT_CLEAN,
	VERDICT_COUNT,
};

/* As the JSON report's `status` has it. */
const char *verdict_name(enum verdict verdict);
/* 0, 1, 2 or 3. */
int verdict_exit_code(enum verdict verdict);
/* 2 wins over 1, and 1 over 3. */
enum verdict verdict_worse(enum verdict a, enum verdict b);

static inline bool verdict_passes(enum verdict verdict)
{
	return verdict >= VERDICT_UNFINISHED;
}

#endif
