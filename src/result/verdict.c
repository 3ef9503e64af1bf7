#include "result/verdict.h"

static const struct {
	const char *name;
	int exit_code, gravity;
} verdicts[VERDICT_COUNT] = {
	[VERDICT_ERROR] = { .name = "error", .exit_code = 2, .gravity = 4 },
	[VERDICT_FINDINGS] = { .name = "findings", .exit_code = 1, .gravity = 3 },
	[VERDICT_UNCHECKED] = { .name = "unchecked", .exit_code = 3, .gravity = 2 },
	[VERDICT_UNFINISHED] = { .name = "unfinished", .exit_code = 3, .gravity = 2 },
	[VERDICT_PASSES] = { .name = "passes", .exit_code = 0, .gravity = 1 },
	[VERDICT_CLEAN] = { .name = "clean", .exit_code = 0, .gravity = 0 },
};

const char *verdict_name(enum verdict verdict)
{
	return verdicts[verdict].name;
}

int verdict_exit_code(enum verdict verdict)
{
	return verdicts[verdict].exit_code;
}

enum verdict verdict_worse(enum verdict a, enum verdict b)
{
	return verdicts[a].gravity > verdicts[b].gravity ? a : b;
}
