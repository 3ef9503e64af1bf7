/* What to do next. Every command here carries the user's policy. */
#include "base/shell.h"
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
	else
		line_add(&advice, "--%s %s accepts it", option, name);
	return advice;
}

static void say_scrub(struct paragraph *to, const struct result *result, const char *sentence,
		      const char *more_options)
{
	bool looks_like_option = result->input[0] == '-' && result->input[1];
	struct arena text = { 0 };
	struct error err;
	const char *input = shell_word(&text, result->input, &err);
	const char *command = input ? arena_printf(&text, &err, "hrrscrub scrub %s%s -o OUTPUT%s%s",
						   looks_like_option ? "./" : "", input,
						   to->report->policy->options, more_options)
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
		say(to, "%s",
		    is_private_map(result)
			    ? "move it out of what you send."
			    : "unpack it with another tool, and check what it holds.");
	} else if (!can_be_scrubbed(result)) {
		say(to, "rebuild it as advised above, since it cannot be scrubbed.");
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
