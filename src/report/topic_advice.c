/* What to do next. Every command here carries the user's policy. */
#include "base/shell.h"
#include "report/paths.h"
#include "report/topics.h"

struct line options_to_pass(const struct stated_policy *policy, const struct result *result,
			    enum kind kind, const struct examples *examples)
{
	const char *name = kind_table[kind].name;
	bool removes = policy->remove & KIND_BIT(kind);
	/* --keep would also stop a removal that is going on. */
	const char *option = kind_table[kind].is_removed_by_default || removes ? "accept" : "keep";
	struct line advice = { "" };

	if (examples->has_fatal)
		line_add(&advice, "no policy accepts all of these; do as their lines say");
	else if (!can_be_scrubbed(result) && !removes)
		line_add(&advice, "--keep %s accepts it", name);
	else if (examples->removable && !removes)
		line_add(&advice, "--remove %s, or --%s %s to accept it", name, option, name);
	else if (kind == KIND_MATCH)
		line_add(&advice, "--%s %s accepts it, and the denied word leaves", option, name);
	else
		line_add(&advice, "--%s %s accepts it", option, name);
	return advice;
}

static const char *unopened_advice(const struct result *result)
{
	return is_private_map(result) ? "move it out of what you send"
				      : "unpack it with another tool, and check what it holds";
}

static void say_cause(struct paragraph *to, const struct result *result,
		      const struct finding_group *group, const struct examples *examples,
		      const struct finding *example)
{
	const struct kind_info *kind = &kind_table[group->kind];
	bool is_blocked = action_blocks(group->action);
	struct line words = { "" };

	line_add(&words, "%s (%s)", kind->name, kind->meaning);
	if (is_blocked && example->pattern)
		line_add(&words, ", by %s",
			 pattern_words(&to->report->policy->patterns, example->pattern).text);
	if (is_blocked && example->why)
		line_add(&words, ": %s", example->why);
	if (!is_blocked && can_be_scrubbed(result))
		line_add(&words, ": a scrub removes it");
	else if (result->form == INPUT_UNOPENED)
		line_add(&words, "; %s", unopened_advice(result));
	else
		line_add(&words, ". At the source: %s", kind->prevention);
	if (is_blocked)
		line_add(&words, ". To go on: %s",
			 options_to_pass(to->report->policy, result, group->kind, examples).text);
	say(to, "%s", words.text);
}

void topic_causes(struct paragraph *to, const struct result *result)
{
	struct groups groups = groups_of(result);

	if (verdict_passes(result->verdict))
		return;
	if (result->signature == SIGNATURE_FAILED)
		say(to, "the signature does not verify");
	/* Obstacles come last among the groups, and first here. */
	for (size_t i = groups.len; i--;) {
		if (!finding_is_open(result, groups.at[i].action))
			continue;

		struct examples examples = examples_of(result, &groups.at[i]);
		size_t shown = action_blocks(groups.at[i].action) ? examples.len
								  : min_size(examples.len, 1);

		for (size_t n = 0; n < shown; n++)
			if (example_starts_cause(&examples, n))
				say_cause(to, result, &groups.at[i], &examples,
					  &examples.at[n].finding);
	}
	if (result->mode == MODE_CHECK && result_has_choices(result))
		say(to, "it still holds what the policy gives up: a scrub removes it");
}

static void say_scrub(struct paragraph *to, const struct result *result, const char *sentence,
		      const char *more_options)
{
	const struct stated_policy *policy = to->report->policy;
	struct line path = shown_path(to->report, result->input);
	bool looks_like_option = path.text[0] == '-' && path.text[1];
	struct arena text = { 0 };
	struct error err;
	const char *input = shell_word(&text, path.text, &err);
	const char *command = input ? arena_printf(&text, &err, "hrrscrub scrub %s%s -o OUTPUT%s%s",
						   looks_like_option ? "./" : "", input,
						   report_hides_folders(to->report)
							   ? policy->options_without_folders
							   : policy->options,
						   more_options)
				    : NULL;

	to->report->broken |= !command;
	to->command = command;
	say(to, "%s", sentence);
	to->command = NULL;
	to->commands++;
	arena_free(&text);
}

static bool has_buffers_to_withhold(const struct stated_policy *policy, const struct result *result)
{
	bool is_decided = (policy->keep | policy->remove) & KIND_BIT(KIND_BUFFER);

	return !is_decided && !result->reduction && all_buffers(result_contents(result)).count;
}

static void say_how_to_pass(struct paragraph *to, const struct result *result, bool withholds)
{
	bool is_blocked = kinds_with(result, ACTION_FAILS) | kinds_with(result, ACTION_UNCHECKED);

	if (result->mode != MODE_CHECK) {
		say(to, "nothing was written. Settle each obstacle above, and run again.");
	} else if (result->signature == SIGNATURE_FAILED) {
		say(to, "ask the sender for the file as it was signed, and make sure of the key.");
	} else if (result->form == INPUT_UNOPENED) {
		say(to, "%s.", unopened_advice(result));
	} else if (!can_be_scrubbed(result)) {
		say(to, "rebuild it with the flags above, since it cannot be scrubbed.");
	} else {
		say_scrub(to, result, is_blocked ? "settle each obstacle above, then run" : "", "");
		if (withholds)
			say_scrub(to, result, "to withhold the buffers too:", " --remove buffer");
	}
}

static void say_how_to_send(struct paragraph *to, const struct result *result, bool withholds)
{
	if (withholds) {
		say(to, "make sure that what stays may be shared, then send it; or add --remove "
			"buffer:");
		say_scrub(to, result, "", " --remove buffer");
	} else if (result->written) {
		say(to, "make sure that what stays may be shared, then send it.");
	}
}

/* Whether --write-accept could accept an obstacle: it needs the finding's value or its image. */
static bool has_acceptable_obstacle(const struct result *result)
{
	struct located_finding at;

	for (struct result_cursor cursor = { 0 }; result_next_finding(result, &cursor, &at);)
		if (at.finding.action == ACTION_FAILS && at.finding.remedy != REMEDY_FATAL &&
		    (at.image || at.finding.value_len))
			return true;
	return false;
}

void topic_next(struct paragraph *to, const struct result *result)
{
	const struct stated_policy *policy = to->report->policy;
	bool withholds = has_buffers_to_withhold(policy, result);

	if (!verdict_passes(result->verdict))
		say_how_to_pass(to, result, withholds);
	else if (result->mode == MODE_DRY_RUN)
		say(to, "nothing was written. Run again without --dry-run%s",
		    withholds ? "; --remove buffer withholds the buffers." : ".");
	else
		say_how_to_send(to, result, withholds);
	if (to->commands && policy->options_hide_patterns)
		say(to, "set each variable there to your pattern of that number; --show-values "
			"spells them out.");
	if (has_acceptable_obstacle(result))
		say(to,
		    "to accept only findings that you have reviewed: --write-accept FILE --reason "
		    "TEXT, then --policy FILE");
}
