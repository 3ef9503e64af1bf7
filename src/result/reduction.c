#include "result/reduction.h"

#include <inttypes.h>

struct line fault_words(const struct reduction *reduction)
{
	struct line words = { "" };

	line_add(&words, "%s", fault_kind_words(reduction->kind));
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
