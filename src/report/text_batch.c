/* The end of a batch's summary: what failed, grouped by cause, and a line for each input. */
#include "report/formats.h"
#include "report/words.h"

#define VERDICT_COLUMNS 11
#define INPUT_COLUMNS_MOST 60
#define INPUTS_PER_CAUSE 3
#define CAUSES_SHOWN 20
#define PASSING_ROWS_MOST 20

static void put_batch_contents(const struct report *report)
{
	const struct amount *classes = report->batch.staying.classes;
	struct amount buffers = all_buffers(&report->batch.staying);

	fprintf(report->out,
		"Stays: GPU code (%s), kernel and symbol names (%s), kernel arguments (%s), "
		"buffers (%s)\n",
		label_size(classes[CLASS_CODE].bytes).text,
		label_size(classes[CLASS_NAMES].bytes).text,
		label_size(classes[CLASS_ARGUMENTS].bytes).text, label_size(buffers.bytes).text);
	if (buffers.count && !(report->policy->remove & KIND_BIT(KIND_BUFFER)))
		fputs("  The buffers hold any weights and prompts; --remove buffer withholds "
		      "them from a copy.\n",
		      report->out);
	if (classes[CLASS_HOST].bytes)
		fprintf(report->out, "  Host code is not read (%s).\n",
			label_size(classes[CLASS_HOST].bytes).text);
}

static void put_cause(const struct report *report, size_t cause)
{
	struct line inputs = { "" };
	size_t count = 0;

	vec_each(row, &report->batch.rows) {
		bool has_it = false;

		vec_each(number, &row->causes)
			has_it |= *number == cause;
		if (has_it && count++ < INPUTS_PER_CAUSE)
			line_add(&inputs, "%s%s", count > 1 ? ", " : "", row->input);
	}
	if (count > INPUTS_PER_CAUSE)
		line_add(&inputs, " and %s more", label_count(count - INPUTS_PER_CAUSE).text);
	fprintf(report->out, "  %s\n      in %s\n",
		(const char *)report->batch.causes.keys.at[cause].data, escaped(inputs.text).text);
}

static void put_causes(const struct report *report)
{
	size_t count = report->batch.causes.keys.len;

	if (!count || report->verbose)
		return;
	fputs("What does not pass; to see where, give one input alone, or --verbose:\n",
	      report->out);
	for (size_t i = 0; i < min_size(count, CAUSES_SHOWN); i++)
		put_cause(report, i);
	if (count > CAUSES_SHOWN)
		fprintf(report->out, "  and %s\n",
			label_of(count - CAUSES_SHOWN, "more cause", "more causes").text);
}

static void put_rows(const struct report *report)
{
	size_t width = 0, passing = 0;

	vec_each(row, &report->batch.rows) {
		width = min_size(INPUT_COLUMNS_MOST, max_size(width, strlen(row->input)));
		passing += verdict_passes(row->verdict);
	}

	bool lists_all = !report->quiet && (report->verbose || passing <= PASSING_ROWS_MOST);
	vec_each(row, &report->batch.rows) {
		const char *verdict = verdict_name(row->verdict);

		if (!lists_all && verdict_passes(row->verdict))
			continue;
		text_verdict(report, row->verdict, verdict);
		fprintf(report->out, "%*s%-*s%s%s\n", (int)(VERDICT_COLUMNS - strlen(verdict)), "",
			*row->detail ? (int)width : 0, escaped(row->input).text,
			*row->detail ? "  " : "", escaped(row->detail).text);
	}
	fprintf(report->out, "%s\n", batch_totals(&report->batch).text);
}

void text_batch(struct report *report)
{
	text_policy(report, "Policy: ");
	if (report->batch.staying.versions.lowest)
		fprintf(report->out, "%s.\n",
			versions_words("Captured in ", report->batch.staying.versions).text);
	if (report->batch.has_contents)
		put_batch_contents(report);
	put_causes(report);
	put_rows(report);
}
