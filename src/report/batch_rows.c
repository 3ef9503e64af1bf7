/* Remembers a row for each input of a batch. */
#include "report/formats.h"
#include "report/paths.h"
#include "report/topics.h"

/* Counts by kind: the findings that fail the input or, if it passes, those that were removed. */
static struct line counts_of(const struct result *result)
{
	bool passes = verdict_passes(result->verdict);
	const char *first_word = passes ? "removed " : "";
	struct line counts = { "" };

	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		uint64_t count = 0;

		for (enum action action = 0; action < ACTION_COUNT; action++)
			if (passes ? action_edits(action) : finding_is_open(result, action))
				count += result->tally.findings[kind][action].count;
		if (count)
			line_add(&counts, "%s%s %s", *counts.text ? ", " : first_word,
				 label_count(count).text, kind_table[kind].name);
	}
	if (result_has_choices(result) && (passes || result->mode == MODE_CHECK))
		line_add(&counts, "%swhat the policy gives up", *counts.text ? ", " : first_word);
	if (!*counts.text && result->signature == SIGNATURE_FAILED)
		line_add(&counts, "the signature does not verify");
	if (passes && result->form != INPUT_UNOPENED && !can_be_scrubbed(result))
		line_add(&counts, "in its GPU code");
	return counts;
}

static void put_cause(struct paragraph *p, const char *sentence)
{
	struct batch_row *row = p->context;
	struct error err;
	size_t number;

	p->report->broken |=
		!table_add(&p->report->batch.causes, span_of(sentence), &number, &err) ||
		!vec_push(&row->causes, &err, number);
}

void batch_add(struct report *report, const struct result *result)
{
	struct batch *batch = &report->batch;
	struct line detail =
		result->error ? shown_error(report, result, result->error) : counts_of(result);
	struct error err;
	struct batch_row row = {
		.input = arena_copy(&batch->text, span_of(shown_path(report, result->input).text),
				    &err),
		.detail = arena_copy(
			&batch->text,
			span_of(result->skipped ? "done by an earlier run" : detail.text), &err),
		.digest =
			result->output_digest.known ? result->output_digest : result->input_digest,
		.verdict = result->verdict,
	};

	topic_causes(&(struct paragraph){ .report = report, .put = put_cause, .context = &row },
		     result);
	for (enum byte_class which = 0; which < CLASS_COUNT; which++) {
		batch->staying.classes[which].count +=
			result_contents(result)->classes[which].count;
		batch->staying.classes[which].bytes +=
			result_contents(result)->classes[which].bytes;
	}
	vec_each(process, &result->processes)
		version_range_add(&batch->staying.versions, process->events_version);
	batch->has_contents |= !result->error && result->form != INPUT_UNOPENED;
	batch->has_others |= result->form != INPUT_CAPTURE;
	if (row.input && row.detail && vec_push(&batch->rows, &err, row))
		return;
	free(row.causes.at);
	report->broken = true;
}

void batch_free(struct batch *batch)
{
	vec_each(row, &batch->rows)
		free(row->causes.at);
	free(batch->rows.at);
	table_free(&batch->causes);
	arena_free(&batch->text);
}

struct line batch_totals(const struct batch *batch)
{
	static const struct {
		enum verdict verdict;
		const char *one, *many;
	} order[] = {
		{ VERDICT_CLEAN, "clean", "clean" },
		{ VERDICT_PASSES, "passes", "pass" },
		{ VERDICT_UNCHECKED, "unchecked", "unchecked" },
		{ VERDICT_FINDINGS, "with findings", "with findings" },
		{ VERDICT_ERROR, "error", "errors" },
	};
	size_t counts[VERDICT_COUNT] = { 0 };
	const char *separator = ": ";
	struct line totals = { "" };

	vec_each(row, &batch->rows)
		counts[row->verdict]++;
	line_add(&totals, "%s %s%s", label_count(batch->rows.len).text,
		 batch->has_others ? "input" : "capture", batch->rows.len == 1 ? "" : "s");
	for (size_t i = 0; i < COUNT_OF(order); i++) {
		if (!counts[order[i].verdict])
			continue;
		line_add(&totals, "%s%s", separator,
			 label_of(counts[order[i].verdict], order[i].one, order[i].many).text);
		separator = ", ";
	}
	return totals;
}
