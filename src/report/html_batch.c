/* The order of a page. A batch has its verdict first, then the inputs that fail, and the rest
 * folded. That verdict is known last, so the inputs' markup is held back until then. */
#include "report/formats.h"
#include "report/html_out.h"
#include "report/paths.h"

void html_result(struct report *report, const struct result *result)
{
	struct held_markup *held = &report->held[verdict_passes(result->verdict)];
	FILE *page = report->out;

	if (!report->is_batch) {
		html_article(report, result);
		return;
	}
	batch_add(report, result);
	if (!held->out && !(held->out = open_memstream(&held->text, &held->len))) {
		report->broken = true;
		return;
	}
	report->out = held->out;
	if (verdict_passes(result->verdict))
		html_put(report, "<details class=\"passing\"><summary>%s: %s</summary>\n",
			 escaped(shown_path(report, result->input).text).text,
			 verdict_words(result));
	html_article(report, result);
	if (verdict_passes(result->verdict))
		html_put(report, "</details>\n");
	report->out = page;
}

static void put_held(struct report *report, struct held_markup *held)
{
	if (!held->out)
		return;
	report->broken |= fflush(held->out) != 0 || ferror(held->out);
	if (!report->broken)
		fwrite(held->text, 1, held->len, report->out);
	(void)fclose(held->out);
	free(held->text);
}

static void put_row(const struct report *report, size_t number)
{
	const struct batch_row *row = &report->batch.rows.at[number];

	html_put(report, "<tr><th scope=\"row\" class=\"%s\">", verdict_name(row->verdict));
	fprintf(report->out, "<a href=\"#input-%zu\">", number);
	html_put(report, "%s</a></th><td><strong>%s</strong>%s%s", escaped(row->input).text,
		 verdict_name(row->verdict), *row->detail ? ": " : "", escaped(row->detail).text);
	if (verdict_passes(row->verdict) && row->digest.known)
		html_put(report, "<br><code>%s</code>", row->digest.sha256);
	vec_each(cause, &row->causes)
		html_put(report, "<p class=\"aside\">%s</p>",
			 (const char *)report->batch.causes.keys.at[*cause].data);
	html_put(report, "</td></tr>\n");
}

static void put_rows(const struct report *report, bool passing, const char *heading)
{
	size_t count = 0;

	for (size_t i = 0; i < report->batch.rows.len; i++) {
		if (verdict_passes(report->batch.rows.at[i].verdict) != passing)
			continue;
		if (!count++)
			html_put(report, "<h2>%s</h2>\n<table class=\"inputs\">\n", heading);
		put_row(report, i);
	}
	if (count)
		html_put(report, "</table>\n");
}

static void put_overall(struct report *report, const struct ending *ending)
{
	struct paragraph passed = html_list_begin(report, NULL);
	struct line title =
		ending->error ? escaped("The run failed") : batch_totals(&report->batch);
	struct line buffers = buffers_left(&report->batch.staying);

	html_put(report, "<article>\n");
	html_running_head(report, title.text, NULL);
	html_put(report, "<header class=\"%s\">\n<h1>%s</h1>\n", verdict_name(ending->verdict),
		 title.text);
	if (ending->error)
		html_put(report, "<p>%s</p>\n",
			 escaped(shown_error(report, NULL, ending->error).text).text);
	else if (report->batch.has_contents)
		html_put(report,
			 "<p><strong>Still inside:</strong> %s%sGPU code, kernel arguments and "
			 "names. Each input's own part, below, says more.</p>\n",
			 buffers.text, *buffers.text ? ", " : "");
	html_put(report, "</header>\n");
	put_rows(report, false, "Do not send these");
	put_rows(report, true, "These pass, each with its SHA-256");
	topic_passed_over(&passed, &ending->passed_over);
	html_list_end(&passed);
	if (report->batch.rows.len) {
		html_policy(report, "The policy");
		html_approval(report);
	}
	html_put(report, "</article>\n");
}

void html_end(struct report *report, const struct ending *ending)
{
	if (ending->error || report->is_batch)
		put_overall(report, ending);
	put_held(report, &report->held[false]);
	put_held(report, &report->held[true]);
	html_foot(report);
}
