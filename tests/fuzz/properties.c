#include "properties.h"

#include "compare/code/formats.h"
#include "engine/code_pass.h"

#include <stdio.h>

void violated(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: violated: %s\n", file, line, what);
	abort();
}

const struct policy *test_policy(unsigned which)
{
	static struct policy all[POLICY_COUNT];
	struct rules *rules = &all[which].rules;
	struct error err;

	if (rules->limits.most[LIMIT_NESTING])
		return &all[which];
	all[which] = policy_default();
	rules->limits.most[LIMIT_BUNDLE_SIZE] = 4 * MIB;
	if (which == POLICY_KEEP_PATHS)
		rules->keep |= KIND_BIT(KIND_SOURCE_PATH) | KIND_BIT(KIND_OTHER_PATH);
	if (which == POLICY_KEEP_DEBUG)
		rules->keep |= KIND_BIT(KIND_DEBUG_INFO) | KIND_BIT(KIND_LEFTOVER);
	if (which == POLICY_THOROUGH) {
		rules->keep = 0;
		rules->remove = ~KIND_BIT(KIND_UNREADABLE);
		rules->want_values = rules->want_folders = true;
		require(patterns_add(&rules->patterns, "private-lab|65536", true, &err));
	}
	return &all[which];
}

struct buf exact_copy(const uint8_t *data, size_t size)
{
	struct buf copy = { .data = malloc(max_size(size, 1)), .len = size, .cap = size };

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
	struct code_outcome outcome;
	bool ok;
};

static struct pass run_pass(struct span input, const struct policy *policy, bool edit)
{
	static struct code_scratch scratch;
	struct code_request request = { .policy = policy, .edit = edit };
	struct pass pass = { .file = exact_copy(input.data, input.len) };
	struct error err = { .status = ST_OK };

	pass.ok = code_pass(&request, &scratch, &pass.file, &pass.outcome, &err);
	if (!pass.ok && err.status != ST_LIMIT)
		violated(err.text, __FILE__, __LINE__);
	return pass;
}

static void pass_free(struct pass *pass)
{
	buf_free(&pass->file);
	findings_free(&pass->outcome.found);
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

bool compare_accepts(struct span original, struct span scrubbed, const struct policy *policy,
		     struct error *err)
{
	struct buf old = exact_copy(original.data, original.len);
	struct buf new = exact_copy(scrubbed.data, scrubbed.len);
	struct budget memory = BUDGET_OF(UINT64_MAX);
	struct checker c = { .rules = &policy->rules, .payload_memory = &memory, .err = err };
	struct pair pair = { .old = buf_span(&old), .new = buf_mut(&new) };
	bool same = require_options(&c, compare_code(&c, pair));

	checker_free(&c);
	buf_free(&old);
	buf_free(&new);
	return same;
}

/* A mask can join odd text into what then reads as a path. The check of the result refuses that. */
static enum outcome verify(struct span input, const struct pass *first, const struct policy *policy)
{
	struct span output = buf_span(&first->file);
	struct pass second = run_pass(output, policy, true);
	enum outcome outcome = OUTCOME_SCRUBBED;
	struct error err;

	require(second.ok);
	vec_each(finding, &second.outcome.found.list) {
		if (finding->action == ACTION_KEPT)
			continue;
		if (finding->kind != KIND_SOURCE_PATH && finding->kind != KIND_OTHER_PATH)
			violated(kind_table[finding->kind].name, __FILE__, __LINE__);
		outcome = OUTCOME_BLOCKED;
	}
	require_same_code(&first->outcome.found, &second.outcome.found);
	if (outcome == OUTCOME_SCRUBBED) {
		require(span_equal(buf_span(&second.file), output));
		if (!compare_accepts(input, output, policy, &err))
			violated(err.text, __FILE__, __LINE__);
	}
	pass_free(&second);
	return outcome;
}

static enum outcome outcome_of(struct span input, const struct pass *first,
			       const struct policy *policy)
{
	if (!first->ok)
		return OUTCOME_REFUSED;
	if (any_blocks(&first->outcome.found))
		return OUTCOME_BLOCKED;
	if (first->outcome.changed)
		return verify(input, first, policy);
	require(span_equal(buf_span(&first->file), input));
	return OUTCOME_CLEAN;
}

enum outcome scrub_and_verify(struct span input, const struct policy *policy,
			      struct buf *result_ret)
{
	struct pass first = run_pass(input, policy, true);
	enum outcome outcome = outcome_of(input, &first, policy);

	if (result_ret) {
		*result_ret = first.file;
		first.file = (struct buf){ 0 };
	}
	pass_free(&first);
	return outcome;
}

static bool is_for_gfx942(const void *context, struct span id)
{
	(void)context;
	return span_has(id, "942");
}

/* What is left of a bundle parses as well as it did, and has nothing more to lose. */
static void require_sound_pruning(struct span input)
{
	static struct code_scratch scratch;
	struct code_request request = { .policy = test_policy(POLICY_DEFAULT),
					.edit = true,
					.entry_is_needed = is_for_gfx942 };
	struct pass first = { .file = exact_copy(input.data, input.len) };
	struct code_outcome second = { 0 };
	struct error err;

	if (code_pass(&request, &scratch, &first.file, &first.outcome, &err) &&
	    !any_blocks(&first.outcome.found)) {
		require(code_pass(&request, &scratch, &first.file, &second, &err));
		require_same_code(&first.outcome.found, &second.found);
		require(!second.found.choices.len);
		vec_each(finding, &second.found.list)
			require(finding->kind != KIND_LEFTOVER);
	}
	findings_free(&second.found);
	pass_free(&first);
}

int fuzz_code(const uint8_t *data, size_t size, unsigned formats)
{
	struct span input = { .data = (uint8_t *)(uintptr_t)data, .len = size };

	if (!(formats >> code_format_of(input) & 1))
		return -1;

	enum outcome outcome = scrub_and_verify(input, test_policy(POLICY_DEFAULT), NULL);
	struct pass check = run_pass(input, test_policy(POLICY_DEFAULT), false);
	/* `check` changes nothing, and must not call clean what `scrub` would change. */
	require(span_equal(buf_span(&check.file), input));
	require((check.ok && !findings_unclean(&check.outcome.found)) ==
		(outcome == OUTCOME_CLEAN));
	pass_free(&check);
	for (unsigned which = POLICY_DEFAULT + 1; which < POLICY_COUNT; which++)
		scrub_and_verify(input, test_policy(which), NULL);
	if (code_format_of(input) == CODE_BUNDLES)
		require_sound_pruning(input);
	return 0;
}
