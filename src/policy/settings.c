#include "policy/settings.h"

#include "base/number_list.h"
#include "base/text.h"

#include <stdio.h>

bool word_parse(const char *text, const char *const *words, unsigned *index_ret, struct error *err)
{
	struct guess guess = { .typed = text };
	char listed[256] = "";

	for (unsigned i = 0; words[i]; i++) {
		const char *joint = words[i + 1] ? ", " : " or ";
		size_t len = strlen(listed);

		if (strcmp(text, words[i]) == 0) {
			*index_ret = i;
			return true;
		}
		guess_offer(&guess, words[i]);
		snprintf(listed + len, sizeof listed - len, "%s%s", i ? joint : "", words[i]);
	}
	return fail(err, ST_REFUSED, "'%s' is not %s%s", text, listed, guess_hint(&guess, "").text);
}

bool settings_add_kind(struct settings *settings, const char *name, enum kind_setting setting,
		       struct error *err)
{
	kind_set *kinds = settings->kinds;
	enum kind kind;

	if (!kind_parse(name, &kind, err))
		return false;
	if (setting == SETTING_REMOVE && !kind_table[kind].removable)
		return fail(err, ST_REFUSED, "'%s' has no removal; it can only be kept or accepted",
			    name);
	kinds[setting] |= KIND_BIT(kind);
	if (kinds[SETTING_KEEP] & kinds[SETTING_REMOVE])
		return fail(err, ST_REFUSED, "'%s' cannot be both kept and removed", name);
	if (kinds[SETTING_KEEP] & kinds[SETTING_ACCEPT])
		return fail(err, ST_REFUSED,
			    "'%s' cannot be both kept and accepted: accepting removes what it can",
			    name);
	return true;
}

bool settings_set_buffers(struct settings *settings, const char *mode, struct error *err)
{
	settings->has_buffers = true;
	return word_parse(mode, buffer_mode_words, &settings->buffers, err);
}

bool settings_set_keep_below(struct settings *settings, const char *size, struct error *err)
{
	settings->has_keep_below = true;
	return parse_size(size, &settings->keep_below) ||
	       fail(err, ST_REFUSED, "'%s' is not a size, such as 512 or 4K", size);
}

bool settings_add_process(struct settings *settings, const char *pid, struct error *err)
{
	struct span digits = span_of(pid);
	uint64_t number;

	if (span_is(digits, "crashed")) {
		settings->cut.crashed = true;
		return true;
	}
	if (span_starts(digits, "pid-"))
		digits = span_from(digits, strlen("pid-"));
	if (span_ends(digits, "/"))
		digits.len--;
	if (!parse_decimal(digits, &number))
		return fail(err, ST_REFUSED,
			    "'%s' is not a process, such as 4100, pid-4100 or crashed", pid);
	vec_each(known, &settings->cut.processes)
		if (*known == number)
			return true;
	return vec_push(&settings->cut.processes, err, number);
}

bool settings_set_until(struct settings *settings, const char *event, struct error *err)
{
	if (settings->cut.has_until)
		return fail(err, ST_REFUSED, "it is given twice");
	settings->cut.has_until = true;
	return parse_decimal(span_of(event), &settings->cut.until) ||
	       fail(err, ST_REFUSED, "'%s' is not an event's sequence number", event);
}

bool settings_add_events(struct settings *settings, const char *list, struct error *err)
{
	return number_list_parse(span_of(list), &settings->cut.events, err);
}

bool settings_add_kept_data(struct settings *settings, const char *list, struct error *err)
{
	for (size_t len;; list += len + 1) {
		struct kept_part part;

		list += strspn(list, " ");
		len = strcspn(list, ",");
		if (!kept_part_parse(span_cut(span_of(list), 0, len), &part, err) ||
		    !vec_push(&settings->kept_data.parts, err, part))
			return false;
		if (!list[len])
			return true;
	}
}

bool settings_set_max_data(struct settings *settings, const char *size, struct error *err)
{
	settings->has_max_data = true;
	return parse_size(size, &settings->max_data) ||
	       fail(err, ST_REFUSED, "'%s' is not a size, such as 16 or 4K", size);
}

void settings_free(struct settings *settings)
{
	cut_free(&settings->cut);
	free(settings->kept_data.parts.at);
}

static void apply_kinds(struct rules *rules, const kind_set kinds[SETTING_COUNT])
{
	kind_set keep = kinds[SETTING_KEEP];

	rules->keep = (rules->keep & ~(kinds[SETTING_REMOVE] | kinds[SETTING_ACCEPT])) | keep;
	rules->remove = (rules->remove & ~keep) | kinds[SETTING_REMOVE];
	rules->accept = (rules->accept & ~keep) | kinds[SETTING_ACCEPT];
}

static bool apply_cut(struct cut *cut, const struct cut *chosen, struct error *err)
{
	if (chosen->has_until) {
		cut->has_until = true;
		cut->until = chosen->until;
	}
	if (cut_chooses_processes(chosen)) {
		cut->processes.len = 0;
		cut->crashed = chosen->crashed;
	}
	vec_each(pid, &chosen->processes)
		if (!vec_push(&cut->processes, err, *pid))
			return false;
	if (chosen->events.len)
		cut->events.len = 0;
	vec_each(range, &chosen->events)
		if (!vec_push(&cut->events, err, *range))
			return false;
	ranges_join(&cut->events);
	return true;
}

static bool apply_kept_data(struct policy *policy, const struct settings *settings,
			    struct error *err)
{
	if (settings->has_max_data) {
		policy->has_max_data = true;
		policy->max_data = settings->max_data;
	}
	if (settings->kept_data.parts.len)
		policy->kept_data.parts.len = 0;
	vec_each(part, &settings->kept_data.parts)
		if (!vec_push(&policy->kept_data.parts, err, *part))
			return false;
	kept_data_sort(&policy->kept_data);
	return true;
}

bool policy_apply(struct policy *policy, const struct settings *settings, struct error *err)
{
	apply_kinds(&policy->rules, settings->kinds);
	if (settings->has_buffers)
		policy->buffers = settings->buffers;
	/* Keeping all buffers also overrides the size that went with their removal. */
	if (settings->has_keep_below || settings->kinds[SETTING_KEEP] & KIND_BIT(KIND_BUFFER))
		policy->keep_buffers_below = settings->keep_below;
	if (settings->map_path)
		policy->map_path = settings->map_path;
	return apply_cut(&policy->cut, &settings->cut, err) &&
	       apply_kept_data(policy, settings, err);
}
