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

/* The name of the kind `match` would not tell a reader that a secret is leaving. */
static struct line staying_words(kind_set kinds)
{
	struct line others = kind_names(kinds & ~KIND_BIT(KIND_MATCH)), words = { "" };

	if (kinds & KIND_BIT(KIND_MATCH))
		line_add(&words, "a denied word%s", *others.text ? " and " : "");
	line_add(&words, "%s", others.text);
	return words;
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
		line_add(&scope, ", with %s left in", staying_words(staying).text);
	return scope;
}

static struct line arguments_words(const struct contents *contents)
{
	struct line words = { "" };

	if (!contents->knows_values)
		line_add(&words, "kernel arguments");
	else if (contents->value_bytes)
		line_add(&words, "%s of arguments, pointers",
			 label_of(contents->value_bytes, "byte", "bytes").text);
	else
		line_add(&words, "pointers");
	return words;
}

struct line buffers_left(const struct contents *contents)
{
	struct amount buffers = all_buffers(contents);
	struct label count = label_of(buffers.count, "buffer", "buffers");
	struct line words = { "" };

	if (!buffers.count)
		return words;
	if (holds_only_chosen_data(contents))
		line_add(&words, "%s of %s", label_of(contents->data_bytes, "byte", "bytes").text,
			 buffers.count == 1 ? "one buffer" : count.text);
	else if (contents->knows_data)
		line_add(&words, "%s of data in %s (any weights and prompts)",
			 label_size(contents->data_bytes).text, count.text);
	else
		line_add(&words, "%s of buffers (any weights and prompts)",
			 label_size(buffers.bytes).text);
	return words;
}

struct line still_inside(const struct result *result)
{
	const struct contents *contents = result_contents(result);
	const char *names = contents->has_aliases ? "names that were not renamed" : "names";
	struct line buffers = buffers_left(contents);
	struct line inside = { "" };

	if (result->form == INPUT_UNOPENED) {
		line_add(&inside, "%s",
			 is_private_map(result) ? "every real name" : "all of it, unread");
	} else if (result->form == INPUT_CAPTURE) {
		if (*buffers.text)
			line_add(&inside, "%s, ", buffers.text);
		line_add(&inside, "%s%s and %s", contents->code_files ? "GPU code, " : "",
			 arguments_words(contents).text, names);
	} else {
		line_add(&inside, "%sGPU code and its %s",
			 contents->classes[CLASS_HOST].bytes ? "host code (not read), " : "",
			 names);
	}
	return inside;
}
