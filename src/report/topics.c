/* say(), and the topics that are not about a whole result: the policy, one finding, and the files
 * that were passed over. */
#include "report/topics.h"

#include "report/paths.h"

#include <inttypes.h>
#include <stdarg.h>

#define PATTERNS_SHOWN 8
#define EVENTS_TEXT_SHOWN 80

void say(struct paragraph *to, const char *format, ...)
{
	struct line sentence;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
	va_end(arguments);
	to->put(to, escaped(sentence.text).text);
	to->sentences++;
}

static void say_kinds(struct paragraph *to, const char *verb, kind_set kinds)
{
	if (kinds)
		say(to, "%s %s", verb, kind_names(kinds).text);
}

/* `verb` is used for every pattern but those of --redact. */
static void say_patterns(struct paragraph *to, const struct stated_patterns *set, const char *verb,
			 bool in_full)
{
	size_t shown = in_full ? set->len : min_size(set->len, PATTERNS_SHOWN);

	for (size_t i = 0; i < shown; i++)
		say(to, "%s %s%s%s", set->at[i].redact ? "redact" : verb,
		    pattern_words(set, i + 1).text, set->at[i].doubt ? ", which " : "",
		    set->at[i].doubt ? set->at[i].doubt : "");
	if (shown < set->len)
		say(to, "and %s", label_of(set->len - shown, "more pattern", "more patterns").text);
}

static void say_acceptances(struct paragraph *to, bool in_full)
{
	const struct stated_policy *policy = to->report->policy;

	if (!in_full && policy->acceptances.len) {
		say(to, "%s", label_of(policy->acceptances.len, "acceptance", "acceptances").text);
		return;
	}
	vec_each(acceptance, &policy->acceptances) {
		struct line words = { "" };

		line_add(&words, "accept %s at %s", kind_table[acceptance->kind].name,
			 shown_path(to->report, acceptance->place).text);
		if (acceptance->value)
			line_add(&words, ", %s %s", acceptance->goes_by_string ? "within" : "value",
				 acceptance->value);
		if (acceptance->expires)
			line_add(&words, ", %s %s", acceptance->lapsed ? "expired on" : "until",
				 acceptance->expires);
		line_add(&words, " (%s)", acceptance->reason);
		say(to, "%s", words.text);
	}
}

static bool has_long_event_list(const struct stated_policy *policy)
{
	return policy->only_events && strlen(policy->only_events) > EVENTS_TEXT_SHOWN;
}

static void say_events(struct paragraph *to, bool in_full)
{
	const struct stated_policy *policy = to->report->policy;
	struct line kept = { "" };

	if (!in_full && has_long_event_list(policy))
		say(to, "only chosen events");
	else if (policy->only_events)
		say(to, "only events %s", policy->only_events);
	vec_each(part, &policy->keep_data)
		line_add(&kept, "%s%s", *kept.text ? "," : "", *part);
	if (!in_full && policy->keep_data.len > PATTERNS_SHOWN)
		say(to, "keep %s pieces of data", label_count(policy->keep_data.len).text);
	else if (*kept.text)
		say(to, "keep data %s", kept.text);
	if (policy->has_max_data)
		say(to, "at most %s of data", label_of(policy->max_data, "byte", "bytes").text);
}

void topic_policy(struct paragraph *to, bool in_full)
{
	const struct stated_policy *policy = to->report->policy;

	say(to, "the defaults");
	vec_each(file, &policy->files)
		say(to, "file %s", shown_path(to->report, *file).text);
	say_kinds(to, "keep", policy->keep & ~KINDS_KEPT_BY_DEFAULT);
	say_kinds(to, "remove", policy->remove);
	say_kinds(to, "accept", policy->accept);
	if (policy->keep_buffers_below)
		say(to, "keep buffers below %s", label_size(policy->keep_buffers_below).text);
	if (strcmp(policy->buffers, "auto") != 0)
		say(to, "%s buffers", policy->buffers);
	for (size_t i = 0; i < policy->process_count; i++)
		say(to, "process %" PRIu64, policy->processes[i]);
	if (policy->crashed)
		say(to, "the processes that crashed");
	if (policy->has_until)
		say(to, "until event %" PRIu64, policy->until);
	say_events(to, in_full);
	say_patterns(to, &policy->patterns, "deny", in_full);
	say_patterns(to, &policy->renames, "rename", in_full);
	if (policy->has_map)
		say(to, "a private map");
	say_acceptances(to, in_full);
}

bool policy_is_abridged(const struct stated_policy *policy)
{
	return policy->acceptances.len || has_long_event_list(policy) ||
	       policy->keep_data.len > PATTERNS_SHOWN ||
	       max_size(policy->patterns.len, policy->renames.len) > PATTERNS_SHOWN;
}

void topic_finding(struct paragraph *to, const struct located_finding *at)
{
	const struct stated_policy *policy = to->report->policy;
	const struct finding *f = &at->finding;
	const struct stated_acceptance *acceptance = finding_acceptance(policy, f);

	if (f->why)
		say(to, "%s", f->why);
	if (f->pattern)
		say(to, "hit by %s", pattern_words(&policy->patterns, f->pattern).text);
	if (f->value)
		say(to, "value: %s", f->value);
	if (f->within && f->value && strcmp(f->within, f->symbol ? f->symbol : f->value) != 0)
		say(to, "within: %s", f->within);
	if (f->symbol)
		say(to, "in: %s", f->symbol);
	if (acceptance && acceptance->lapsed)
		say(to, "its acceptance at %s has lapsed: it expired on %s",
		    shown_path(to->report, acceptance->place).text, acceptance->expires);
	else if (acceptance)
		say(to, "reason: %s", acceptance->reason);
	if (at->image && action_blocks(f->action))
		say(to, "fingerprint %s", digest_text(image_fingerprint(at->image, f->kind)).text);
}

void topic_passed_over(struct paragraph *to, const struct passed_over *passed)
{
	vec_each(path, &passed->code)
		say(to, "Left as it is, since it is no capture; `check` inspects it: %s",
		    shown_path(to->report, *path).text);
	vec_each(path, &passed->others)
		say(to, "Passed over: %s", shown_path(to->report, *path).text);
	if (passed->other_count)
		say(to,
		    "Passed over %s with neither a capture nor GPU code (host code is not read)%s",
		    label_of(passed->other_count, "file", "files").text,
		    passed->others.len ? "." : "; --verbose lists them.");
}
