#include "properties.h"

#include "compare/rules.h"

#include <stdio.h>

void violated(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: violated: %s\n", file, line, what);
	abort();
}

const struct rules *test_rules(unsigned which)
{
	static struct rules all[RULES_COUNT];
	struct rules *rules = &all[which];
	struct error err;

	if (rules->limits.most[LIMIT_NESTING])
		return rules;
	rules->limits = limits_default();
	rules->limits.most[LIMIT_BUNDLE_SIZE] = 4 * MIB;
	rules->keep = KIND_BIT(KIND_BUILD_ID);
	if (which == RULES_KEEP_PATHS)
		rules->keep |= KIND_BIT(KIND_SOURCE_PATH) | KIND_BIT(KIND_OTHER_PATH);
	if (which == RULES_KEEP_DEBUG)
		rules->keep |= KIND_BIT(KIND_DEBUG_INFO) | KIND_BIT(KIND_LEFTOVER);
	if (which == RULES_THOROUGH) {
		rules->keep = 0;
		rules->remove = ~KIND_BIT(KIND_UNREADABLE);
		rules->want_values = rules->want_folders = rules->want_targets = true;
		require(patterns_add(&rules->patterns, "private-lab|65536", true, &err));
	}
	return rules;
}

struct buf exact_copy(const uint8_t *data, size_t size)
{
	struct buf copy = { malloc(max_size(size, 1)), size, size };

	require(copy.data);
	if (size)
		memcpy(copy.data, data, size);
	return copy;
}

bool any_blocks(const struct findings *found)
{
	vec_each(finding, &found->list)
		if (action_blocks(finding->action))
			return true;
	return false;
}

struct pass {
	struct buf file;
	struct findings found;
	size_t edits;
	bool ok;
};

static struct pass run_pass(struct span input, const struct rules *rules, bool dry)
{
	static struct workspace work;
	struct pass pass = { exact_copy(input.data, input.len) };
	struct error err = { ST_OK };
	struct inspection ins = inspection_start(rules, &work, &pass.found, &err);

	ins.dry = dry;
	pass.ok = code_inspect_file(&ins, &pass.file);
	pass.edits = ins.edits;
	if (!pass.ok && err.status != ST_LIMIT)
		violated(err.text, __FILE__, __LINE__);
	return pass;
}

static void pass_free(struct pass *pass)
{
	buf_free(&pass->file);
	findings_free(&pass->found);
}

static void require_nothing_found(const struct findings *found)
{
	vec_each(finding, &found->list)
		if (finding->action < ACTION_KEPT)
			fprintf(stderr, "left: %s at %zu (%s)\n", kind_table[finding->kind].name,
				(size_t)finding->offset, finding->why ? finding->why : "");
	require(!findings_unclean(found));
}

static void require_same_code(const struct findings *before, const struct findings *after)
{
	require(before->images.len == after->images.len);
	for (size_t i = 0; i < before->images.len; i++) {
		struct digest old = image_identity(&before->images.at[i]);
		struct digest new = image_identity(&after->images.at[i]);

		require(memcmp(&old, &new, sizeof old) == 0);
	}
}

static void require_explained(struct span input, struct span output, const struct rules *rules)
{
	static struct referee referee;
	struct buf old = exact_copy(input.data, input.len);
	struct buf new = exact_copy(output.data, output.len);
	struct error err;

	referee.rules = rules;
	referee.err = &err;
	if (!compare_code(&referee, (struct pair){ buf_span(&old), buf_span(&new) }))
		violated(err.text, __FILE__, __LINE__);
	buf_free(&old);
	buf_free(&new);
}

static void verify(struct span input, const struct pass *first, const struct rules *rules)
{
	struct span output = buf_span(&first->file);
	struct pass second = run_pass(output, rules, false);

	require(second.ok);
	require_nothing_found(&second.found);
	require(span_equal(buf_span(&second.file), output));
	require_same_code(&first->found, &second.found);
	require_explained(input, output, rules);
	pass_free(&second);
}

enum outcome scrub_and_verify(struct span input, const struct rules *rules, struct buf *result_ret)
{
	struct pass first = run_pass(input, rules, false);
	enum outcome outcome = !first.ok                  ? OUTCOME_REFUSED
			       : any_blocks(&first.found) ? OUTCOME_BLOCKED
			       : first.edits              ? OUTCOME_SCRUBBED
							  : OUTCOME_CLEAN;

	if (outcome == OUTCOME_CLEAN)
		require(span_equal(buf_span(&first.file), input));
	if (outcome == OUTCOME_SCRUBBED)
		verify(input, &first, rules);
	if (result_ret) {
		*result_ret = first.file;
		first.file = (struct buf){ 0 };
	}
	pass_free(&first);
	return outcome;
}

int fuzz_code(const uint8_t *data, size_t size, unsigned formats)
{
	struct span input = { (uint8_t *)(uintptr_t)data, size };

	if (!(formats >> code_format_of(input) & 1))
		return -1;

	enum outcome outcome = scrub_and_verify(input, test_rules(RULES_DEFAULT), NULL);
	struct pass check = run_pass(input, test_rules(RULES_DEFAULT), true);
	/* `check` skips the writing, and must not call clean what `scrub` would change. */
	require((check.ok && !findings_unclean(&check.found)) == (outcome == OUTCOME_CLEAN));
	pass_free(&check);
	for (unsigned which = RULES_DEFAULT + 1; which < RULES_COUNT; which++)
		scrub_and_verify(input, test_rules(which), NULL);
	return 0;
}
