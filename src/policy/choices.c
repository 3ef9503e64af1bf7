#include "policy/choices.h"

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

bool choices_add_kind(struct choices *choices, const char *name, enum kind_choice choice,
		      struct error *err)
{
	kind_set *kinds = choices->kinds;
	enum kind kind;

	if (!kind_parse(name, &kind, err))
		return false;
	if (choice == CHOICE_REMOVE && !kind_table[kind].removable)
		return fail(err, ST_REFUSED, "'%s' has no removal; it can only be kept or accepted",
			    name);
	kinds[choice] |= KIND_BIT(kind);
	if (kinds[CHOICE_KEEP] & kinds[CHOICE_REMOVE])
		return fail(err, ST_REFUSED, "'%s' cannot be both kept and removed", name);
	if (kinds[CHOICE_KEEP] & kinds[CHOICE_ACCEPT])
		return fail(err, ST_REFUSED,
			    "'%s' cannot be both kept and accepted: accepting removes what it can",
			    name);
	return true;
}

bool choices_set_buffers(struct choices *choices, const char *mode, struct error *err)
{
	choices->has_buffers = true;
	return word_parse(mode, buffer_mode_words, &choices->buffers, err);
}

bool choices_set_keep_below(struct choices *choices, const char *size, struct error *err)
{
	choices->has_keep_below = true;
	return parse_size(size, &choices->keep_below) ||
	       fail(err, ST_REFUSED, "'%s' is not a size, such as 512 or 4K", size);
}

bool choices_add_process(struct choices *choices, const char *pid, struct error *err)
{
	struct span digits = span_of(pid);
	uint64_t number;

	if (span_starts(digits, "pid-"))
		digits = span_from(digits, strlen("pid-"));
	if (span_ends(digits, "/"))
		digits.len--;
	if (!parse_decimal(digits, &number))
		return fail(err, ST_REFUSED, "'%s' is not a process, such as 4100 or pid-4100",
			    pid);
	vec_each(known, &choices->cut.processes)
		if (*known == number)
			return true;
	return vec_push(&choices->cut.processes, err, number);
}

bool choices_set_until(struct choices *choices, const char *event, struct error *err)
{
	if (choices->cut.has_until)
		return fail(err, ST_REFUSED, "it is given twice");
	choices->cut.has_until = true;
	return parse_decimal(span_of(event), &choices->cut.until) ||
	       fail(err, ST_REFUSED, "'%s' is not an event's sequence number", event);
}

void choices_free(struct choices *choices)
{
	free(choices->cut.processes.at);
}

static void choose_kinds(struct rules *rules, const kind_set kinds[CHOICE_COUNT])
{
	kind_set keep = kinds[CHOICE_KEEP];

	rules->keep = (rules->keep & ~(kinds[CHOICE_REMOVE] | kinds[CHOICE_ACCEPT])) | keep;
	rules->remove = (rules->remove & ~keep) | kinds[CHOICE_REMOVE];
	rules->accept = (rules->accept & ~keep) | kinds[CHOICE_ACCEPT];
}

static bool choose_cut(struct cut *cut, const struct cut *chosen, struct error *err)
{
	if (chosen->has_until) {
		cut->has_until = true;
		cut->until = chosen->until;
	}
	if (chosen->processes.len)
		cut->processes.len = 0;
	vec_each(pid, &chosen->processes)
		if (!vec_push(&cut->processes, err, *pid))
			return false;
	return true;
}

bool policy_choose(struct policy *policy, const struct choices *choices, struct error *err)
{
	choose_kinds(&policy->rules, choices->kinds);
	if (choices->has_buffers)
		policy->buffers = choices->buffers;
	/* Keeping all buffers also overrides the size that went with their removal. */
	if (choices->has_keep_below || choices->kinds[CHOICE_KEEP] & KIND_BIT(KIND_BUFFER))
		policy->keep_buffers_below = choices->keep_below;
	if (choices->map_path)
		policy->map_path = choices->map_path;
	return choose_cut(&policy->cut, &choices->cut, err);
}
