/* The summary that a person reads. */
#include "report/formats.h"
#include "report/topics.h"

#define VALUES_SHOWN 12
#define COLUMNS 100

void text_verdict(const struct report *report, enum verdict verdict, const char *words)
{
	static const char *const colors[VERDICT_COUNT] = {
		[VERDICT_ERROR] = "1;31",     [VERDICT_FINDINGS] = "1;31",
		[VERDICT_UNCHECKED] = "1;33", [VERDICT_PASSES] = "1;32",
		[VERDICT_CLEAN] = "1;32",     [VERDICT_UNFINISHED] = "1;33",
	};

	if (report->color)
		fprintf(report->out, "\033[%sm%s\033[0m", colors[verdict], words);
	else
		fputs(words, report->out);
}

void text_heading(const struct report *report, const struct result *result, const char *words)
{
	fputs(escaped(result->input).text, report->out);
	if (result->output)
		fprintf(report->out, " -> %s", escaped(result->output).text);
	fputs(": ", report->out);
	text_verdict(report, result->verdict, words);
}

static void put_line(const struct paragraph *p, const char *start, const char *sentence)
{
	fprintf(p->report->out, "%s%s%s%s\n", start, sentence, *sentence && p->command ? " " : "",
		p->command ? p->command : "");
}

static void put_below_heading(struct paragraph *p, const char *sentence)
{
	if (!p->sentences)
		fprintf(p->report->out, "%s\n", p->heading);
	put_line(p, "  ", sentence);
}

static void put_after_heading(struct paragraph *p, const char *sentence)
{
	put_line(p, p->sentences ? "  " : p->heading, sentence);
}

static void put_each_after_heading(struct paragraph *p, const char *sentence)
{
	put_line(p, p->heading, sentence);
}

static void put_flowing(struct paragraph *p, const char *sentence)
{
	size_t *column = p->context;
	const char *start = p->sentences ? "; " : p->heading;

	if (p->sentences && *column + strlen(start) + strlen(sentence) >= COLUMNS) {
		fputs(";\n", p->report->out);
		start = "    ";
		*column = 0;
	}
	fprintf(p->report->out, "%s%s", start, sentence);
	*column += strlen(start) + strlen(sentence);
}

void text_policy(struct report *report, const char *label)
{
	size_t column = 0;
	struct paragraph flow = {
		.report = report, .put = put_flowing, .context = &column, .heading = label
	};

	topic_policy(&flow, report->verbose);
	fputc('\n', report->out);
}

static void put_digest(const struct report *report, const char *label,
		       const struct content_digest *digest)
{
	if (digest->known)
		fprintf(report->out, "  %-8s SHA-256 %s, %s%s\n", label, digest->sha256,
			label_of(digest->size, "byte", "bytes").text,
			digest->of_folder ? ", a folder" : "");
}

static void put_digests(const struct report *report, const struct result *result)
{
	put_digest(report, "read:", &result->input_digest);
	put_digest(report, "written:", &result->output_digest);
}

static void put_top(struct report *report, const struct result *result)
{
	const struct tally *t = &result->tally;

	text_heading(report, result, verdict_words(result));
	if (verdict_passes(result->verdict))
		fprintf(report->out, "%s; still inside: %s",
			verdict_scope(report->policy, result).text, still_inside(result).text);
	fprintf(report->out, "\n  %s", contents_words(result).text);
	if (result->written && t->after.stored_bytes)
		fprintf(report->out, "; %s before, %s after",
			label_size(t->before.stored_bytes).text,
			label_size(t->after.stored_bytes).text);
	fputc('\n', report->out);
	if (!report->is_batch)
		text_policy(report, "  policy: ");
	put_digests(report, result);
}

static void put_list(const struct report *report, const char *heading, const struct strings *list)
{
	size_t shown = report->verbose ? list->len : min_size(list->len, VALUES_SHOWN);

	if (list->len)
		fprintf(report->out, "%s\n", heading);
	for (size_t i = 0; i < shown; i++)
		fprintf(report->out, "  %s\n", escaped(list->at[i]).text);
	if (shown < list->len)
		fprintf(report->out, "  and %s more\n", label_count(list->len - shown).text);
}

static void put_values(struct report *report, const struct result *result)
{
	struct strings kernels = { 0 };
	struct error err;

	vec_each(file, &result->files) {
		if (!file->code)
			continue;
		vec_each(image, &file->code->images)
			if (image->first_kernel)
				report->broken |= !vec_push(&kernels, &err, image->first_kernel);
	}
	strings_sort_unique(&kernels);
	put_list(report, "Build folders:", &result->folders);
	put_list(report, "A kernel of each image:", &kernels);
	put_list(report, "Unknown keys in the manifests:", &result->unknown_keys);
	free(kernels.at);
}

static void put_summary(struct report *report, const struct result *result)
{
	bool all_stays = all_of_it_stays(result);
	const struct {
		topic *words;
		const char *heading;
		void (*put)(struct paragraph *, const char *);
	} topics[] = {
		{ .words = topic_signature_faults,
		  .heading = "Not what the trusted key signed:",
		  .put = put_below_heading },
		{ .words = topic_given_up,
		  .heading = result->written ? "Given up:" : "A scrub gives up:",
		  .put = put_below_heading },
		{ .words = topic_stays,
		  .heading = all_stays ? "Stays, because replay needs it:" : "It holds:",
		  .put = put_below_heading },
		{ .words = topic_stays_needlessly,
		  .heading = all_stays ? "Also stays:" : "It also holds:",
		  .put = put_below_heading },
		{ .words = topic_warnings, .heading = "Warning: ", .put = put_each_after_heading },
		{ .words = topic_notes, .heading = "Note: ", .put = put_each_after_heading },
		{ .words = topic_next, .heading = "Next: ", .put = put_after_heading },
	};

	put_top(report, result);
	topic_fault(&(struct paragraph){ .report = report,
					 .put = put_below_heading,
					 .heading = "The fault:" },
		    result);
	if (!result_has_after(result))
		topic_receiver(&(struct paragraph){ .report = report,
						    .put = put_below_heading,
						    .heading = "Its hrrscrub.txt says:" },
			       result);
	text_findings(report, result);
	put_values(report, result);
	for (size_t i = 0; i < COUNT_OF(topics); i++)
		topics[i].words(&(struct paragraph){ .report = report,
						     .put = topics[i].put,
						     .heading = topics[i].heading },
				result);
}

/* An input's digests and warnings: the end of a batch has no room for them. */
static void put_briefly(struct report *report, const struct result *result)
{
	struct line heading = escaped(result->input);

	if (result->input_digest.known)
		fprintf(report->out, "%s:\n", heading.text);
	put_digests(report, result);
	line_add(&heading, ": warning: ");
	topic_warnings(&(struct paragraph){ .report = report,
					    .put = put_each_after_heading,
					    .heading = heading.text },
		       result);
}

void text_result(struct report *report, const struct result *result)
{
	if (report->is_batch)
		batch_add(report, result);
	if (result->error) {
		if (!report->is_batch && !report->on_screen) {
			text_heading(report, result, escaped(result->error).text);
			fputc('\n', report->out);
		}
		return;
	}
	if (result->listing) {
		text_listing(report, result);
		return;
	}
	if (report->quiet && !verdict_exit_code(result->verdict))
		return;
	if (report->is_batch && !report->verbose) {
		put_briefly(report, result);
		return;
	}
	if (result->comparison)
		text_comparison(report, result);
	else
		put_summary(report, result);
	if (report->is_batch)
		fputc('\n', report->out);
}

void text_end(struct report *report, const struct ending *ending)
{
	if (ending->error && !report->on_screen)
		fprintf(report->out, "error: %s\n", escaped(ending->error).text);
	if (report->quiet && verdict_passes(ending->verdict))
		return;
	topic_passed_over(&(struct paragraph){ .report = report,
					       .put = put_each_after_heading,
					       .heading = "" },
			  &ending->passed_over);
	if (report->batch.rows.len)
		text_batch(report);
}
