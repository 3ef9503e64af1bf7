/* The first line of a summary: the verdict, what it covers, and what it does not. */
#include "report/topics.h"

const char *verdict_words(const struct result *result)
{
	static const char *const checked[VERDICT_COUNT] = {
		[VERDICT_ERROR] = "error",
		[VERDICT_FINDINGS] = "findings remain",
		[VERDICT_UNCHECKED] = "not fully checked",
		[VERDICT_PASSES] = "passes the policy",
		[VERDICT_CLEAN] = "clean",
	};
	static const char *const scrubbed[VERDICT_COUNT] = {
		[VERDICT_ERROR] = "error",
		[VERDICT_FINDINGS] = "not scrubbed: findings would remain",
		[VERDICT_UNCHECKED] = "not scrubbed: something could not be inspected",
		[VERDICT_PASSES] = "scrubbed, and passes the policy",
		[VERDICT_CLEAN] = "scrubbed and clean",
	};

	if (result->verdict == VERDICT_UNFINISHED)
		return "stopped early, and reduced only in part";
	if (result->reduction)
		return result->verdict == VERDICT_CLEAN ? "reduced, and clean"
							: "reduced, and passes the policy";
	if (result->skipped)
		return "done by an earlier run";
	if (result->signature == SIGNATURE_FAILED)
		return "the signature does not verify";
	if (result->mode == MODE_CHECK)
		return checked[result->verdict];
	if (!verdict_passes(result->verdict) || result->written)
		return scrubbed[result->verdict];
	return result->mode == MODE_DRY_RUN ? "dry run: a scrub would succeed"
					    : checked[result->verdict];
}

struct line verdict_scope(const struct stated_policy *policy, const struct result *result)
{
	kind_set staying = (kinds_with(result, ACTION_KEPT) | kinds_with(result, ACTION_ACCEPTED)) &
			   ~KINDS_KEPT_BY_DEFAULT;
	bool says_clean = result->verdict == VERDICT_CLEAN && !result->skipped &&
			  result->mode != MODE_DRY_RUN;
	struct line scope = { "" };

	if (says_clean)
		line_add(&scope, " of %spaths, debug info and %s",
			 policy->patterns.len ? "denied words, " : "",
			 result->form == INPUT_CAPTURE ? "GPU IDs" : "compiler strings");
	if (verdict_passes(result->verdict) && result->mode != MODE_DRY_RUN && !result->skipped &&
	    result->form != INPUT_CAPTURE && result->form != INPUT_UNOPENED)
		line_add(&scope, " in its GPU code");
	if (!says_clean && verdict_passes(result->verdict) && staying)
		line_add(&scope, ", with %s left in", kind_names(staying).text);
	return scope;
}

static struct line arguments_words(const struct result *result)
{
	uint64_t kept = result->tally.kept.arguments;
	struct line words = { "" };

	if (!result_lacks_values(result))
		line_add(&words, "kernel arguments");
	else if (kept)
		line_add(&words, "%s of arguments, pointers", label_of(kept, "byte", "bytes").text);
	else
		line_add(&words, "pointers");
	return words;
}

struct line buffers_left(const struct result *result)
{
	struct amount buffers = all_buffers(result_contents(result)),
		      kept = result->tally.kept.buffers;
	struct line words = { "" };

	if (holds_only_kept_data(result) && kept.count)
		line_add(&words, "%s of %s", label_of(kept.bytes, "byte", "bytes").text,
			 kept.count == 1 ? "one buffer"
					 : label_of(kept.count, "buffer", "buffers").text);
	else if (buffers.count)
		line_add(&words, "%s of buffers (any weights and prompts)",
			 label_size(buffers.bytes).text);
	return words;
}

struct line still_inside(const struct result *result)
{
	const struct contents *contents = result_contents(result);
	const char *names = result->tally.renamed_names ? "names that were not renamed" : "names";
	struct line buffers = buffers_left(result);
	struct line inside = { "" };

	if (result->form == INPUT_UNOPENED) {
		line_add(&inside, "%s",
			 is_private_map(result) ? "every real name" : "all of it, unread");
	} else if (result->form == INPUT_CAPTURE) {
		if (*buffers.text)
			line_add(&inside, "%s, ", buffers.text);
		line_add(&inside, "%s%s and %s", result->tally.images ? "GPU code, " : "",
			 arguments_words(result).text, names);
	} else {
		line_add(&inside, "%sGPU code and its %s",
			 contents->classes[CLASS_HOST].bytes ? "host code (not read), " : "",
			 names);
	}
	return inside;
}
