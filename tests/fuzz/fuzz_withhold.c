/* --remove buffer, --remove unused and --until, in the combination that the log's flags choose. */
#include "fuzzed_capture.h"

#define CHOICE_AT 7 /* no flag is known in this byte */

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (size <= CHOICE_AT)
		return -1;

	struct buf log = exact_copy(data, size);
	struct policy policy = policy_default();
	unsigned choice = data[CHOICE_AT];

	log.data[CHOICE_AT] = 0;
	policy.rules.keep |= KIND_BIT(KIND_UNKNOWN_VERSION) | KIND_BIT(KIND_CODE_IN_BUFFER);
	policy.rules.remove |=
		(choice & 1 ? 0 : KIND_BIT(KIND_BUFFER)) | (choice & 2 ? 0 : KIND_BIT(KIND_UNUSED));
	if (choice & 4)
		policy.rules.keep |= KIND_BIT(KIND_UNREADABLE) | KIND_BIT(KIND_LEFTOVER);
	policy.cut = (struct cut){ .has_until = choice & 8, .until = choice >> 4 };
	scrub_fuzzed_capture(buf_span(&log), &policy);
	buf_free(&log);
	return 0;
}
