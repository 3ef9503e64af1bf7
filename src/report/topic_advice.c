/* What to do next. Every command here carries the user's policy. */
#include "base/shell.h"
#include "report/topics.h"

struct line way_on(const struct stated_policy *policy, enum kind kind, bool removable)
{
	const char *name = kind_table[kind].name;
	bool removes = policy->remove & KIND_BIT(kind);
	/* --keep would also stop a removal that is going on. */
	const char *option = kind_table[kind].is_removed_by_default || removes ? "accept" : "keep";
	struct line advice = { "" };

	if (removable && !removes)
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

	if (command)
		say_with_command(to, sentence, command);
	to->report->broken |= !command;
	arena_free(&text);
}

static bool has_buffers_to_withhold(const struct stated_policy *policy, const struct result *result)
{
	bool is_decided = (policy->keep | policy->remove) & KIND_BIT(KIND_BUFFER);

	return !is_decided && all_buffers(result_contents(result)).count;
}

/* Returns whether it gave a command. */
static bool say_how_to_pass(struct paragraph *to, const struct result *result)
{
	bool is_blocked = kinds_with(result, ACTION_FAILS) | kinds_with(result, ACTION_UNCHECKED);
	bool only_a_build_helps = result->tally.before.classes[CLASS_HOST].bytes != 0;

	if (result->mode != MODE_CHECK) {
		say(to, "nothing was written. Settle each obstacle above, and run again.");
	} else if (result->signature == SIGNATURE_FAILED) {
		say(to, "ask the sender for the file as it was signed, and make sure of the key.");
	} else if (result->form == INPUT_UNOPENED) {
		say(to, "unpack it with another tool, and check what it holds.");
	} else if (only_a_build_helps || result->form == INPUT_PACKAGE) {
		say(to, "rebuild it with the flags above, or scrub the captures that load it.");
	} else {
		say_scrub(to, result, is_blocked ? "settle each obstacle above, then run" : "", "");
		return true;
	}
	return false;
}

void topic_next(struct paragraph *to, const struct result *result)
{
	const struct stated_policy *policy = to->report->policy;
	bool withholds = has_buffers_to_withhold(policy, result), gave_command = false;

	if (!verdict_passes(result->verdict)) {
		gave_command = say_how_to_pass(to, result);
		withholds &= gave_command;
	} else if (result->mode == MODE_DRY_RUN) {
		say(to, "nothing was written. Run again without --dry-run%s",
		    withholds ? "; --remove buffer withholds the buffers." : ".");
		withholds = false;
	} else if (result->written || withholds) {
		say(to, "make sure that what stays may be shared, then send it%s",
		    withholds ? "; or use --remove buffer." : ".");
	}
	if (withholds)
		say_scrub(to, result, "to withhold the buffers too:", " --remove buffer");
	if ((gave_command || withholds) && policy->options_hide_patterns)
		say(to, "set each variable there to your pattern of that number; --show-values "
			"spells them out.");
	if (kinds_with(result, ACTION_FAILS))
		say(to, "to accept just the findings that you have reviewed: --write-accept FILE "
			"--reason TEXT");
}
