/* The findings in the summary. */
#include "report/formats.h"
#include "report/groups.h"
#include "report/topics.h"

/* With at most this many groups, the screen has room for the first finding of each. */
#define FEW_GROUPS 4

static void put_detail(struct paragraph *p, const char *sentence)
{
	fprintf(p->report->out, "        %s\n", sentence);
}

static void put_finding(struct report *report, const struct located_finding *at)
{
	fprintf(report->out, "      %s", finding_place(at).text);
	if (at->finding.count > 1)
		fprintf(report->out, " (with %s more like it)",
			label_count(at->finding.count - 1).text);
	fputc('\n', report->out);
	topic_finding(&(struct paragraph){ .report = report, .put = put_detail }, at);
}

static bool wants_examples(const struct report *report, const struct finding_group *group)
{
	if (action_blocks(group->action) || group->action == ACTION_ACCEPTED)
		return true;
	return report->policy->shows_values &&
	       (group->kind == KIND_FOREIGN_FILE || group->kind == KIND_COMPILER_ID);
}

static void put_places(struct report *report, const struct result *result,
		       const struct finding_group *group, const struct examples *examples,
		       bool has_room)
{
	struct result_cursor cursor = { 0 };
	struct located_finding at;

	if (report->verbose) {
		while (group_next_finding(result, group, &cursor, &at) && report_goes_on(report))
			put_finding(report, &at);
	} else if (wants_examples(report, group)) {
		for (size_t i = 0; i < examples->len; i++)
			put_finding(report, &examples->at[i]);
		if (examples->others)
			fprintf(report->out, "      and %s more; --verbose lists all\n",
				label_count(examples->others).text);
	} else if (has_room && examples->len && finding_is_open(result, group->action)) {
		put_finding(report, &examples->at[0]);
	}
}

static bool wants_prevention(const struct report *report, const struct result *result,
			     const struct finding_group *group)
{
	if (action_blocks(group->action))
		return true;
	if (!action_edits(group->action))
		return false;
	return report->verbose || (result->mode == MODE_CHECK && kind_table[group->kind].has_flag);
}

static void put_choices(struct report *report, const struct result *result)
{
	struct result_cursor cursor = { 0 };
	struct located_finding at;

	fputs("Places where the policy gives something up:\n", report->out);
	while (result_next_entry(result, &cursor, &at) && report_goes_on(report))
		if (at.is_choice)
			put_finding(report, &at);
}

void text_findings(struct report *report, const struct result *result)
{
	struct groups groups = groups_of(result);

	for (size_t i = 0; i < groups.len; i++) {
		const struct finding_group *group = &groups.at[i];
		struct examples examples = examples_of(result, group);

		if (group_starts_heading(&groups, i))
			fprintf(report->out, "%s:\n", group->heading);
		fprintf(report->out, "  %-15s %7s in %s, %s\n", kind_table[group->kind].name,
			label_count(group->sum.count).text,
			label_of(group->sum.files, "file", "files").text,
			group_size_words(result, group).text);
		put_places(report, result, group, &examples, groups.len <= FEW_GROUPS);
		/* The advice that keeps a secret comes before the one that sends it. */
		if (wants_prevention(report, result, group))
			fprintf(report->out, "      at the source: %s\n",
				kind_table[group->kind].prevention);
		if (action_blocks(group->action))
			fprintf(report->out, "      to go on: %s\n",
				options_to_pass(report->policy, result, group->kind, &examples)
					.text);
	}
	if (report->verbose && result_has_choices(result))
		put_choices(report, result);
}
