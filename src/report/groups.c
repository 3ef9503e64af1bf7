#include "report/groups.h"

static const char *heading_of(const struct result *result, enum action action)
{
	static const char *const headings[ACTION_COUNT] = {
		[ACTION_FAILS] = "Cannot be removed under this policy",
		[ACTION_UNCHECKED] = "Could not be inspected",
		[ACTION_REMOVED] = "Removed",
		[ACTION_MASKED] = "Masked",
		[ACTION_LEFT_OUT] = "Left out",
		[ACTION_KEPT] = "Kept",
		[ACTION_ACCEPTED] = "Accepted by the policy",
	};

	if (!can_be_scrubbed(result) && (action == ACTION_FAILS || action_edits(action)))
		return "Found";
	if (strcmp(finding_state(result, action), "found") == 0)
		return "Found, and a scrub removes it";
	return headings[action];
}

struct groups groups_of(const struct result *result)
{
	static const enum action order[] = { ACTION_REMOVED, ACTION_MASKED,   ACTION_LEFT_OUT,
					     ACTION_KEPT,    ACTION_ACCEPTED, ACTION_UNCHECKED,
					     ACTION_FAILS };
	struct groups groups = { .len = 0 };

	for (size_t i = 0; i < COUNT_OF(order); i++)
		for (enum kind kind = 0; kind < KIND_COUNT; kind++)
			if (result->tally.findings[kind][order[i]].count)
				groups.at[groups.len++] = (struct finding_group){
					.kind = kind,
					.action = order[i],
					.heading = heading_of(result, order[i]),
					.sum = result->tally.findings[kind][order[i]],
				};
	return groups;
}

bool group_starts_heading(const struct groups *groups, size_t index)
{
	return !index || strcmp(groups->at[index - 1].heading, groups->at[index].heading) != 0;
}

struct line group_size_words(const struct result *result, const struct finding_group *group)
{
	bool keeps_its_room = group->action == ACTION_REMOVED || group->action == ACTION_MASKED;
	struct line words = { "" };

	line_add(&words, "%s", label_size(group->sum.bytes).text);
	if (keeps_its_room && result->written)
		line_add(&words, " overwritten");
	return words;
}

bool group_next_finding(const struct result *result, const struct finding_group *group,
			struct result_cursor *cursor, struct located_finding *located_ret)
{
	while (result_next_finding(result, cursor, located_ret))
		if (located_ret->finding.kind == group->kind &&
		    located_ret->finding.action == group->action)
			return true;
	return false;
}

static bool same_cause(const struct finding *a, const struct finding *b)
{
	return a->pattern == b->pattern && a->acceptance == b->acceptance &&
	       strcmp(a->why ? a->why : "", b->why ? b->why : "") == 0;
}

struct examples examples_of(const struct result *result, const struct finding_group *group)
{
	struct examples examples = { .others = group->sum.count, .are_all_covered = true };
	struct located_finding at;
	size_t causes = 0;

	for (struct result_cursor cursor = { 0 };
	     group_next_finding(result, group, &cursor, &at);) {
		size_t alike = 0;

		examples.removable |= at.finding.remedy == REMEDY_ON_REQUEST;
		examples.are_all_covered &= at.finding.is_covered;
		examples.has_fatal |= at.finding.remedy == REMEDY_FATAL;
		for (size_t i = 0; i < examples.len; i++)
			alike += same_cause(&examples.at[i].finding, &at.finding);
		if (alike ? alike == EXAMPLES_PER_CAUSE : causes == CAUSES_PER_GROUP)
			continue;
		causes += !alike;
		examples.at[examples.len++] = at;
		examples.others -= at.finding.count;
	}
	return examples;
}

bool example_starts_cause(const struct examples *examples, size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (same_cause(&examples->at[i].finding, &examples->at[index].finding))
			return false;
	return true;
}
