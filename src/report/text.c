/* The summary that a person reads. */
#include "report/report.h"
#include "report/words.h"

#define FOLDERS_SHOWN 12

void text_verdict(const struct report *r, enum verdict verdict, const char *words)
{
	static const char *const colors[] = { "1;31", "1;31", "1;33", "1;32", "1;32" };

	if (r->color)
		fprintf(r->out, "\033[%sm%s\033[0m", colors[verdict], words);
	else
		fputs(words, r->out);
}

static const char *headline(const struct outcome *o)
{
	static const char *const checked[] = { "error", "findings remain", "not fully checked",
					       "passes the policy", "clean" };
	static const char *const scrubbed[] = { "error", "not scrubbed: findings would remain",
						"not scrubbed: something could not be inspected",
						"scrubbed, and passes the policy",
						"scrubbed and clean" };

	if (o->skipped)
		return "done by an earlier run";
	if (!o->plan || !plan_edits(o->plan))
		return checked[o->verdict];
	if (o->verdict >= VERDICT_PASSES && o->plan->job.purpose == PURPOSE_DRY_RUN)
		return "dry run: a scrub would succeed";
	return o->verdict >= VERDICT_PASSES && !o->plan->written ? checked[o->verdict]
								 : scrubbed[o->verdict];
}

static void put_contents(const struct report *r, const struct plan *plan)
{
	const struct tally *t = &plan->tally;

	if (plan->capture.tree.type == TREE_FILE)
		fprintf(r->out, "  a code file with %s\n",
			label_of(t->images, "image", "images").text);
	else
		fprintf(r->out, "  %s, %s, %s with %s\n",
			label_of(plan->capture.processes.len, "process", "processes").text,
			label_of(t->records, "record", "records").text,
			label_of(t->code_files, "code file", "code files").text,
			label_of(t->images, "image", "images").text);
}

static void put_remains(const struct report *r, const struct plan *plan)
{
	const struct tally *t = &plan->tally;

	fprintf(r->out, "Stays, because replay needs it:\n  kernel and symbol names (%s)",
		label_size(t->name_bytes).text);
	if (plan->capture.tree.type != TREE_FILE)
		fprintf(r->out,
			", kernel arguments (%s)\n  %s (%s, %s): any weights, inputs and prompts",
			label_size(t->argument_bytes).text,
			label_of(t->buffers, "buffer", "buffers").text,
			label_size(t->buffer_bytes).text,
			plan->buffers_read ? "searched" : "not read");
	fputc('\n', r->out);
	if (t->debug_names)
		fprintf(r->out,
			"  %s in bitcode or SPIR-V: linkage names, and ones that cannot be masked "
			"safely\n",
			label_of(t->debug_names, "debug name", "debug names").text);
}

static void put_list(const struct report *r, const struct strings *list)
{
	size_t shown = r->verbose ? list->len : min_size(list->len, FOLDERS_SHOWN);

	for (size_t i = 0; i < shown; i++)
		fprintf(r->out, "  %s\n", escaped(list->at[i]).text);
	if (shown < list->len)
		fprintf(r->out, "  and %s more\n", label_count(list->len - shown).text);
}

static void put_values(struct report *r, const struct plan *plan)
{
	struct strings kernels = { 0 };
	struct error err;

	if (plan->folders.len)
		fputs("Build folders:\n", r->out);
	put_list(r, &plan->folders);
	for (size_t i = 0; i < plan_file_count(plan); i++)
		if (plan->files[i].owns_code)
			vec_each(image, &plan->files[i].code->images)
				r->broken |= image->first_kernel &&
					     !vec_push(&kernels, &err, image->first_kernel);
	strings_sort_unique(&kernels);
	if (kernels.len)
		fputs("A kernel of each image:\n", r->out);
	put_list(r, &kernels);
	free(kernels.at);
}

static void put_notes(const struct report *r, const struct plan *plan)
{
	if (plan->unknown_keys.len)
		fprintf(r->out,
			"Warning: the manifests have %s that HRR is not known to write; read %s "
			"yourself.\n",
			label_of(plan->unknown_keys.len, "key", "keys").text,
			plan->unknown_keys.len == 1 ? "it" : "them");
	if (r->policy->rules.want_values)
		put_list(r, &plan->unknown_keys);
	if (plan->tally.findings[KIND_UNREADABLE][ACTION_LEFT_OUT].count && plan_edits(plan))
		fputs("Warning: what is unreadable is left out, and replay may need it.\n", r->out);
	if (plan->tally.missing_files)
		fprintf(r->out, "Note: %s to files that the capture lacks.\n",
			label_of(plan->tally.missing_files, "reference", "references").text);
	if (plan->tally.merged)
		fprintf(r->out, "Note: %s became equal to another and merged with it.\n",
			label_of(plan->tally.merged, "file", "files").text);
	if (plan->written && plan->job.key)
		fputs("Note: the result is signed with the given key.\n", r->out);
	else if (plan->stale_signatures && plan_edits(plan))
		fputs("Note: the old signature no longer holds and is left out; --sign-key signs "
		      "the result.\n",
		      r->out);
	if (plan->capture.tree.names_owners && !plan_edits(plan))
		fputs("Note: the container's headers carry owners or time stamps; a scrub writes "
		      "none.\n",
		      r->out);
}

static void put_next(const struct report *r, const struct outcome *o)
{
	const struct plan *plan = o->plan;

	if (o->verdict < VERDICT_PASSES && plan_edits(plan))
		fputs("Next: nothing was written. Settle each obstacle above, and run again.\n",
		      r->out);
	else if (o->verdict == VERDICT_FINDINGS && plan->capture.tree.type == TREE_FILE)
		fputs("Next: rebuild it with the flags above, or scrub the captures that load "
		      "it.\n",
		      r->out);
	else if (o->verdict == VERDICT_FINDINGS)
		fprintf(r->out, "Next: hrrscrub scrub %s -o OUTPUT%s\n", escaped(o->input).text,
			r->verbose ? "" : "  (--verbose lists every finding)");
	else if (plan->job.purpose == PURPOSE_DRY_RUN)
		fputs("Next: nothing was written. Run again without --dry-run.\n", r->out);
	else if (plan->written)
		fputs("Next: make sure that what stays may be shared, then send it.\n", r->out);
}

static void put_heading(const struct report *r, const struct outcome *o, const char *words)
{
	fputs(escaped(o->input).text, r->out);
	if (o->output)
		fprintf(r->out, " -> %s", escaped(o->output).text);
	fputs(": ", r->out);
	text_verdict(r, o->verdict, words);
	fputc('\n', r->out);
}

static void put_comparison(const struct report *r, const struct outcome *o)
{
	const struct comparison_result *c = o->comparison;

	put_heading(r, o,
		    c->differences ? "differs in ways that scrubbing does not explain"
				   : "differs only as the policy permits");
	fprintf(r->out, "  compared %s, %s, %s and %s\n",
		label_of(c->records, "record", "records").text,
		label_of(c->references, "reference", "references").text,
		label_of(c->code_files, "code file", "code files").text,
		label_of(c->buffers, "buffer", "buffers").text);
	vec_each(difference, &c->first)
		fprintf(r->out, "  %s: %s\n", escaped(difference->file).text,
			escaped(difference->what).text);
	if (c->differences > c->first.len)
		fprintf(r->out, "  and %s more\n", label_count(c->differences - c->first.len).text);
}

void text_outcome(struct report *report, const struct outcome *outcome)
{
	const struct plan *plan = outcome->plan;
	bool passes = outcome->verdict >= VERDICT_PASSES;

	if (report->batch)
		text_add_row(report, outcome);
	/* Errors have gone to standard error already; a report file should tell of them too. */
	if (outcome->error && !report->batch && report->out != stdout && report->out != stderr)
		put_heading(report, outcome, escaped(outcome->error).text);
	if (outcome->error || (passes && (report->quiet || (report->batch && !report->verbose)) &&
			       !outcome->inventory))
		return;
	if (outcome->comparison) {
		put_comparison(report, outcome);
	} else if (outcome->inventory) {
		text_inventory(report, outcome);
	} else {
		put_heading(report, outcome, headline(outcome));
		put_contents(report, plan);
		text_findings(report, plan);
		if (report->policy->rules.want_values)
			put_values(report, plan);
		put_remains(report, plan);
		put_notes(report, plan);
		put_next(report, outcome);
	}
	if (report->batch)
		fputc('\n', report->out);
}
