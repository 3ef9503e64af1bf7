/* Groups a plan's findings by kind, so that thousands of them fit on a screen. */
#include "report/report.h"
#include "report/words.h"

#define EXAMPLES_PER_CAUSE 2
#define CAUSES_PER_KIND 6
/* With no more than these, the screen has room to say where the first of each is. */
#define FEW_GROUPS 4

struct cause {
	const char *why;
	size_t seen;
};

static void put_finding(const struct report *r, const struct plan *plan, const struct sighted *s)
{
	const struct finding *f = s->finding;

	fprintf(r->out, "      %s", finding_place(plan, s).text);
	if (f->count > 1)
		fprintf(r->out, " (with %s more like it)", label_count(f->count - 1).text);
	if (f->why)
		fprintf(r->out, "\n        %s", escaped(f->why).text);
	if (f->value)
		fprintf(r->out, "\n        value: %s", escaped(f->value).text);
	if (s->image && f->action == ACTION_ACCEPTED &&
	    policy_acceptance(r->policy, s->image, f->kind))
		fprintf(r->out, "\n        reason: %s",
			escaped(policy_acceptance(r->policy, s->image, f->kind)->reason).text);
	if (s->image && action_blocks(f->action))
		fprintf(r->out, "\n        fingerprint %s",
			digest_text(image_fingerprint(s->image, f->kind)).text);
	fputc('\n', r->out);
}

/* Obstacles are shown by cause, so that one common cause cannot hide a rare one. */
static bool is_example(struct cause *causes, const struct finding *f)
{
	const char *why = f->why ? f->why : "";

	for (struct cause *c = causes; c < causes + CAUSES_PER_KIND; c++) {
		if (!c->why)
			c->why = why;
		if (strcmp(c->why, why) == 0)
			return c->seen++ < EXAMPLES_PER_CAUSE;
	}
	return false;
}

static size_t group_count(const struct plan *plan)
{
	size_t groups = 0;

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		for (enum action action = 0; action < ACTION_COUNT; action++)
			groups += plan->tally.findings[kind][action].count != 0;
	return groups;
}

static void put_group(const struct report *r, const struct plan *plan, enum kind kind,
		      enum action action)
{
	const struct sum *sum = &plan->tally.findings[kind][action];
	const char *name = kind_table[kind].name;
	bool has_examples = action_blocks(action) || action == ACTION_ACCEPTED ||
			    (r->policy->rules.want_values &&
			     (kind == KIND_FOREIGN_FILE || kind == KIND_COMPILER_ID));
	bool has_place = finding_is_open(plan, action) && group_count(plan) <= FEW_GROUPS;
	struct cause causes[CAUSES_PER_KIND] = { { 0 } };
	bool removable = false;
	uint64_t shown = 0;
	struct sighted s;

	fprintf(r->out, "  %-15s %7s in %s, %s\n", name, label_count(sum->count).text,
		label_of(sum->files, "file", "files").text, label_size(sum->bytes).text);
	for (struct finding_cursor cursor = { 0 };
	     (has_examples || has_place || r->verbose) && plan_next_finding(plan, &cursor, &s);) {
		if (s.finding->kind != kind || s.finding->action != action)
			continue;
		removable |= s.finding->remedy == REMEDY_ON_REQUEST;
		if (r->verbose || (has_examples ? is_example(causes, s.finding) : !shown)) {
			put_finding(r, plan, &s);
			shown += s.finding->count;
		}
	}
	if (has_examples && shown < sum->count)
		fprintf(r->out, "      and %s more; --verbose lists all\n",
			label_count(sum->count - shown).text);
	if (action_blocks(action) && removable)
		fprintf(r->out, "      to go on: --remove %s, or --keep %s to accept it\n", name,
			name);
	else if (action_blocks(action))
		fprintf(r->out, "      to go on: --keep %s accepts it\n", name);
	if (finding_is_open(plan, action) || (r->verbose && action_edits(action)))
		fprintf(r->out, "      at the source: %s\n", kind_table[kind].prevention);
}

static const char *heading_of(const struct plan *plan, enum action action)
{
	static const char *const headings[ACTION_COUNT] = { "Cannot be removed under this policy:",
							    "Could not be inspected:",
							    "Removed:",
							    "Masked:",
							    "Left out:",
							    "Kept:",
							    "Accepted by the policy:" };

	if (strcmp(finding_state(plan, action), "found") != 0)
		return headings[action];
	return "Found, and a scrub removes it:";
}

void text_findings(struct report *report, const struct plan *plan)
{
	/* Obstacles come last, where the eye is when the output ends. */
	static const enum action order[] = { ACTION_REMOVED, ACTION_MASKED,   ACTION_LEFT_OUT,
					     ACTION_KEPT,    ACTION_ACCEPTED, ACTION_UNCHECKED,
					     ACTION_FAILS };
	const char *last_heading = "";

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
			if (!plan->tally.findings[kind][order[i]].count)
				continue;
			if (strcmp(last_heading, heading_of(plan, order[i])) != 0)
				fprintf(report->out, "%s\n",
					last_heading = heading_of(plan, order[i]));
			put_group(report, plan, kind, order[i]);
		}
	}
}
