/* The framing of events.bin, the fields of its records, and the edits to them. */
#include "fuzzed_capture.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buf log = exact_copy(data, size);
	struct policy lenient = policy_default();

	lenient.rules.keep |= KIND_BIT(KIND_UNKNOWN_VERSION) | KIND_BIT(KIND_UNREADABLE) |
			      KIND_BIT(KIND_CODE_IN_BUFFER);
	lenient.rules.remove |= KIND_BIT(KIND_EVENT_PATH);
	scrub_fuzzed_capture(buf_span(&log), size % 2 ? &lenient : test_policy(POLICY_THOROUGH));
	buf_free(&log);
	return 0;
}
