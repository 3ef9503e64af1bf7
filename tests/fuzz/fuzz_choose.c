/* --only-events, --keep-data and the removals of data and timing, as the input's last bytes say. */
#include "fuzzed_capture.h"

struct choices {
	uint8_t flags;
	uint8_t first, count, single;   /* of the chosen events */
	uint8_t event, part, from, len; /* of the kept data */
};

enum { CHOOSES = 1, KEEPS = 2, BUFFERS = 4, ARGUMENTS = 8, TIMING = 16, UNUSED = 32 };

static struct kept_part part_of(struct choices c)
{
	static const uint32_t parts[] = { PART_ALL, PART_BUFFERS, 0, 1 };
	struct kept_part part = { .event = c.event, .part = parts[c.part % COUNT_OF(parts)] };

	part.bytes = part.part == PART_ALL ? (struct range){ 0, SIZE_MAX }
					   : (struct range){ c.from, c.from + c.len + 1U };
	return part;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct policy policy = policy_default();
	struct error err;
	struct choices c;

	if (size < sizeof c)
		return -1;
	memcpy(&c, data + size - sizeof c, sizeof c);
	policy.rules.keep |= KIND_BIT(KIND_UNKNOWN_VERSION) | KIND_BIT(KIND_CODE_IN_BUFFER);
	policy.rules.remove |= (c.flags & BUFFERS ? KIND_BIT(KIND_BUFFER) : 0) |
			       (c.flags & ARGUMENTS ? KIND_BIT(KIND_ARGUMENT) : 0) |
			       (c.flags & TIMING ? KIND_BIT(KIND_TIMING) : 0) |
			       (c.flags & UNUSED ? KIND_BIT(KIND_UNUSED) : 0);
	if (c.flags & CHOOSES)
		require(ranges_add(&policy.cut.events, c.first, c.count, &err) &&
			ranges_add(&policy.cut.events, c.single, 1, &err));
	if (c.flags & KEEPS)
		require(vec_push(&policy.kept_data.parts, &err, part_of(c)));
	ranges_join(&policy.cut.events);

	struct buf log = exact_copy(data, size - sizeof c);
	scrub_fuzzed_capture(buf_span(&log), &policy);
	buf_free(&log);
	policy_free(&policy);
	return 0;
}
