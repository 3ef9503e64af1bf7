/* --remove unused, on a code object of which one kernel is launched. */
#include "fuzzed_capture.h"

#define KERNEL "faulty"
#define LOG_HEADER "EHRR\14\0\0\0"
#define LAUNCH_ID 308
#define SIZE_AT 26
#define NAME_AT 42
#define HASH_AT (NAME_AT + sizeof KERNEL - 1)
/* Behind the hash: the grid, the block, shared memory, two counts, and the attributes. */
#define LAUNCH_SIZE (HASH_AT + 16 + 28 + 4 + 8)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	uint8_t log[sizeof LOG_HEADER - 1 + LAUNCH_SIZE] = LOG_HEADER;
	struct mut_span launch = mut_from(MUT_OF_ARRAY(log), sizeof LOG_HEADER - 1);
	struct policy policy = policy_default();

	put_le(launch.data, 2, LAUNCH_ID);
	put_le(launch.data + SIZE_AT, 4, LAUNCH_SIZE);
	put_le(launch.data + NAME_AT - 2, 2, strlen(KERNEL));
	mut_put(mut_from(launch, NAME_AT), span_of(KERNEL));
	mut_put(mut_from(launch, HASH_AT), span_of(CODE_OBJECT_HASH));
	policy.rules.remove |= KIND_BIT(KIND_UNUSED);
	/* Paths are the job of other targets. */
	policy.rules.keep |= KIND_BIT(KIND_SOURCE_PATH) | KIND_BIT(KIND_OTHER_PATH);
	replace_code_object((struct span){ data, size });
	scrub_fuzzed_capture(SPAN_OF_OBJECT(log), &policy);
	return 0;
}
