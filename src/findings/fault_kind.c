#include "findings/fault_kind.h"

#include <stddef.h>

const char *const fault_kind_names[] = {
	[FAULT_NONE] = "none",
	[FAULT_UNKNOWN] = "unknown",
	[FAULT_MEMORY] = "memory-fault",
	[FAULT_TRAP] = "trap",
	[FAULT_FATAL_CALL] = "fatal-call",
	[FAULT_HANG] = "hang",
	[FAULT_WRONG_DOWNLOAD] = "wrong-download",
	[FAULT_BY_TEST] = "test",
	NULL,
};

const char *fault_kind_words(enum fault_kind kind)
{
	static const char *const words[FAULT_KIND_COUNT] = {
		[FAULT_NONE] = "no fault",
		[FAULT_UNKNOWN] = "a failure of an unknown sort",
		[FAULT_MEMORY] = "a memory fault",
		[FAULT_TRAP] = "a trap",
		[FAULT_FATAL_CALL] = "a fatal call",
		[FAULT_HANG] = "a hang",
		[FAULT_WRONG_DOWNLOAD] = "a wrong download",
		[FAULT_BY_TEST] = "what the sender's --test looks for",
	};

	return words[kind];
}
