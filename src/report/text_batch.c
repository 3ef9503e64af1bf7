/* The table that ends a batch. */
#include "report/report.h"
#include "report/words.h"

static const char *row_detail(struct report *r, const struct outcome *o, struct error *err)
{
	const char *detail = o->error ? o->error : o->skipped ? "done by an earlier run" : "";

	for (enum kind kind = 0; !o->error && !o->skipped && detail && kind < KIND_COUNT; kind++) {
		uint64_t count = 0;

		for (enum action action = 0; action < ACTION_COUNT; action++)
			if (o->verdict < VERDICT_PASSES ? finding_is_open(o->plan, action)
							: action_edits(action))
				count += o->plan->tally.findings[kind][action].count;
		if (count)
			detail = arena_printf(&r->text, err, "%s%s%s %s", detail,
					      *detail                       ? ", "
					      : o->verdict < VERDICT_PASSES ? ""
									    : "removed ",
					      label_count(count).text, kind_table[kind].name);
	}
	return detail ? arena_copy(&r->text, span_of(detail), err) : NULL;
}

void text_add_row(struct report *r, const struct outcome *o)
{
	struct error err;
	struct batch_row row = { arena_copy(&r->text, span_of(o->input), &err),
				 row_detail(r, o, &err), o->verdict };

	if (o->plan) {
		r->name_bytes += o->plan->tally.name_bytes;
		r->argument_bytes += o->plan->tally.argument_bytes;
		r->buffer_bytes += o->plan->tally.buffer_bytes;
	}
	r->broken |= !row.input || !row.detail || !vec_push(&r->rows, &err, row);
}

void text_end(struct report *report, struct ending ending)
{
	size_t counts[VERDICT_CLEAN + 1] = { 0 }, width = 0;
	const char *separator = ": ";

	if (ending.error && report->out != stdout && report->out != stderr)
		fprintf(report->out, "error: %s\n", escaped(ending.error).text);
	if (!report->rows.len || (report->quiet && ending.verdict >= VERDICT_PASSES))
		return;
	fprintf(report->out,
		"Stays: kernel and symbol names (%s), kernel arguments (%s), buffers (%s)\n",
		label_size(report->name_bytes).text, label_size(report->argument_bytes).text,
		label_size(report->buffer_bytes).text);
	vec_each(row, &report->rows)
		width = min_size(60, max_size(width, strlen(row->input)));
	vec_each(row, &report->rows) {
		counts[row->verdict]++;
		if (report->quiet && row->verdict >= VERDICT_PASSES)
			continue;
		text_verdict(report, row->verdict, verdict_name(row->verdict));
		fprintf(report->out, "%*s%-*s%s%s\n",
			(int)(11 - strlen(verdict_name(row->verdict))), "",
			*row->detail ? (int)width : 0, escaped(row->input).text,
			*row->detail ? "  " : "", escaped(row->detail).text);
	}
	fputs(label_of(report->rows.len, "capture", "captures").text, report->out);
	for (size_t verdict = COUNT_OF(counts); verdict--;) {
		if (counts[verdict]) {
			fprintf(report->out, "%s%s %s", separator,
				label_count(counts[verdict]).text,
				verdict_name((enum verdict)verdict));
			separator = ", ";
		}
	}
	fputc('\n', report->out);
}
