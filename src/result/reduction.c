#include "result/reduction.h"

#include <inttypes.h>

static const struct {
	const char *name, *words;
} kinds[FAULT_KIND_COUNT] = {
	[FAULT_NONE] = { "none", "no fault" },
	[FAULT_UNKNOWN] = { "unknown", "a failure of an unknown sort" },
	[FAULT_MEMORY] = { "memory-fault", "a memory fault" },
	[FAULT_TRAP] = { "trap", "a trap" },
	[FAULT_FATAL_CALL] = { "fatal-call", "a fatal call" },
	[FAULT_HANG] = { "hang", "a hang" },
	[FAULT_WRONG_DOWNLOAD] = { "wrong-download", "a wrong download" },
	[FAULT_BY_TEST] = { "test", "what --test looks for" },
};

const char *fault_kind_name(enum fault_kind kind)
{
	return kinds[kind].name;
}

struct line fault_words(const struct reduction *reduction)
{
	struct line words = { "" };

	line_add(&words, "%s", kinds[reduction->kind].words);
	if (reduction->has_address)
		line_add(&words, " on address 0x%" PRIx64, reduction->address);
	if (reduction->event != NO_FAULT_EVENT)
		line_add(&words, " at event %" PRIu64, reduction->event);
	if (reduction->process && strcmp(reduction->process, ".") != 0)
		line_add(&words, " in %s", reduction->process);
	if (reduction->kernel)
		line_add(&words, ", in the kernel %s", reduction->kernel);
	return words;
}
