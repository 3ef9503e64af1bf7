/* Path recognition, on bytes taken as loaded data. */
#include "code/paths.h"
#include "code/inspect_region.h"
#include "compare/rules.h"
#include "properties.h"

static struct findings inspect(struct span bytes, const struct rules *rules)
{
	static struct workspace work;
	struct findings found = { 0 };
	struct error err;
	struct inspection ins = inspection_start(rules, &work, &found, &err);

	require(region_inspect(&ins, &(struct region){ bytes, .loaded = true }));
	vec_each(finding, &found.list)
		require(span_holds(bytes, finding->offset, finding->size));
	return found;
}

static void mask_and_verify(struct span input, const struct rules *rules)
{
	static struct referee referee;
	struct buf masked = exact_copy(input.data, input.len);
	struct findings first = inspect(buf_span(&masked), rules);
	struct error err;

	for (size_t i = 0; i < input.len; i++)
		require(masked.data[i] == input.data[i] ||
			(masked.data[i] == MASK && input.data[i] >= ' '));
	if (!any_blocks(&first)) {
		struct buf again = exact_copy(masked.data, masked.len);
		struct findings second = inspect(buf_span(&again), rules);
		struct pair pair = { input, buf_span(&masked) };

		require(!findings_unclean(&second));
		require(span_equal(buf_span(&again), buf_span(&masked)));
		referee.rules = rules;
		referee.err = &err;
		require(excuse_text(&referee, pair, TEXT_DATA, KIND_SOURCE_PATH));
		require(pair_equal(pair));
		findings_free(&second);
		buf_free(&again);
	}
	findings_free(&first);
	buf_free(&masked);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct span input = { (uint8_t *)(uintptr_t)data, size };

	mask_and_verify(input, test_rules(RULES_DEFAULT));
	mask_and_verify(input, test_rules(RULES_THOROUGH));
	return 0;
}
