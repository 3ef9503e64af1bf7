/* The JSON report. docs/report.schema.json describes it; keys are added, and never changed. */
#include "base/version.h"
#include "report/json_out.h"
#include "report/words.h"

#define FORMAT_VERSION 1

/* What HRR's own `verify` prints for a process. */
struct verify_counts {
	uint64_t hardware_ids, debug_info_files, path_files, unchecked_fat_binaries,
		fat_binaries_scanned;
};

void json_begin(struct report *report)
{
	json_put_members(report, "{",
			 json_pack("{si ss ss ss}", "format_version", FORMAT_VERSION, "tool",
				   "hrrscrub", "tool_version", HRRSCRUB_VERSION, "command",
				   report->command));
	fputs(",\n\"captures\": [", report->out);
}

/* They describe the capture as it is after the command. */
static void count_file(const struct plan *plan, size_t file, struct verify_counts *c)
{
	const struct findings *parts[] = { plan->files[file].code, plan->files[file].found };
	bool in_blobs = plan->capture.places[file].store == STORE_BLOBS;
	kind_set kinds = 0;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		for (size_t n = 0; parts[i] && n < parts[i]->list.len; n++) {
			const struct finding *f = &parts[i]->list.at[n];

			if (plan_goes_ahead(plan) && action_edits(f->action))
				continue;
			kinds |= KIND_BIT(f->kind);
			c->hardware_ids += f->kind == KIND_HARDWARE_ID ? f->count : 0;
		}
	}
	c->debug_info_files += !!(kinds & KIND_BIT(KIND_DEBUG_INFO));
	c->path_files += !!(kinds & (KIND_BIT(KIND_SOURCE_PATH) | KIND_BIT(KIND_OTHER_PATH)));
	if (parts[0] && in_blobs)
		++*(kinds & KIND_BIT(KIND_UNREADABLE) ? &c->unchecked_fat_binaries
						      : &c->fat_binaries_scanned);
}

static json_t *processes_of(const struct plan *plan)
{
	struct error ignored;
	struct verify_counts *counts =
		alloc_array(plan->capture.processes.len, sizeof *counts, &ignored);
	json_t *list = counts ? json_array() : NULL;

	for (size_t i = 0; list && i < plan_file_count(plan); i++)
		if (plan->capture.places[i].process != NO_PROCESS)
			count_file(plan, i, &counts[plan->capture.places[i].process]);
	for (uint32_t i = 0; list && i < plan->capture.processes.len; i++) {
		const struct events *e = &plan->processes[i].events;
		const struct verify_counts *c = &counts[i];

		list = json_appended(
			list,
			json_pack("{so si so sb so so so so so so}", "process",
				  json_text(process_name(plan, i)), "events_version", e->version,
				  "records", json_count(e->records), "complete", e->has_trailer,
				  "missing_files", json_count(plan->processes[i].missing_files),
				  "hardware_ids", json_count(c->hardware_ids), "debug_info_files",
				  json_count(c->debug_info_files), "path_files",
				  json_count(c->path_files), "unchecked_fat_binaries",
				  json_count(c->unchecked_fat_binaries), "fat_binaries_scanned",
				  json_count(c->fat_binaries_scanned)));
	}
	free(counts);
	return list;
}

static json_t *summary_of(const struct plan *plan)
{
	json_t *list = json_array();

	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		for (enum action action = 0; action < ACTION_COUNT; action++) {
			const struct sum *sum = &plan->tally.findings[kind][action];

			if (sum->count)
				list = json_appended(list,
						     json_pack("{ss ss so so so ss}", "kind",
							       kind_table[kind].name, "action",
							       finding_state(plan, action), "count",
							       json_count(sum->count), "files",
							       json_count(sum->files), "bytes",
							       json_count(sum->bytes), "prevention",
							       kind_table[kind].prevention));
		}
	}
	return list;
}

static json_t *values_of(const struct plan *plan, const struct strings *values)
{
	json_t *list = plan->job.policy->rules.want_values ? json_array() : json_null();

	vec_each(value, values)
		if (!json_is_null(list))
			list = json_appended(list, json_text(*value));
	return list;
}

static json_t *plan_members(const struct plan *plan)
{
	const struct tally *t = &plan->tally;

	return json_pack("{sb sb so so s{so so so so so sb} so so so so}", "written", plan->written,
			 "signed", plan->written && plan->job.key, "code_files",
			 json_count(t->code_files), "code_images", json_count(t->images),
			 "remaining", "name_bytes", json_count(t->name_bytes), "argument_bytes",
			 json_count(t->argument_bytes), "debug_names", json_count(t->debug_names),
			 "buffers", json_count(t->buffers), "buffer_bytes",
			 json_count(t->buffer_bytes), "buffers_read", plan->buffers_read,
			 "unknown_manifest_keys", json_count(plan->unknown_keys.len),
			 "build_folders", values_of(plan, &plan->folders), "processes",
			 processes_of(plan), "summary", summary_of(plan));
}

static json_t *finding_of(const struct plan *plan, const struct sighted *s)
{
	const struct finding *f = s->finding;
	const struct acceptance *acceptance =
		s->image && f->action == ACTION_ACCEPTED
			? policy_acceptance(plan->job.policy, s->image, f->kind)
			: NULL;

	return json_pack(
		"{ss ss so so so so so so so so so so* so* so*}", "kind", kind_table[f->kind].name,
		"action", finding_state(plan, f->action), "process",
		json_text(process_name(plan, plan->capture.places[s->file].process)), "file",
		json_text(file_name(plan, s->file)), "entry",
		json_text(s->image ? s->image->entry : NULL), "section", json_text(f->section),
		"offset", json_count(f->offset), "size", json_count(f->size), "count",
		json_count(f->count), "detail", json_text(f->why), "fingerprint",
		json_text(s->image ? digest_text(image_fingerprint(s->image, f->kind)).text : NULL),
		"reason", acceptance ? json_text(acceptance->reason) : NULL, "value",
		f->value ? json_text(f->value) : NULL, "kernel",
		s->image && s->image->first_kernel ? json_text(s->image->first_kernel) : NULL);
}

static json_t *image_of(const struct outcome *o, const struct listed_image *l)
{
	const struct image *image = l->image;
	json_t *holds = json_array();

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (l->holds & KIND_BIT(kind))
			holds = json_appended(holds, json_string(kind_table[kind].name));
	return json_pack("{so so so ss ss so so so so sb so ss so sb so ss? so*}", "process",
			 json_text(process_name(o->plan, l->process)), "file",
			 json_text(file_name(o->plan, l->file)), "entry", json_text(image->entry),
			 "container", image->container, "format", image->format, "target",
			 json_text(image->target), "size", json_count(image->size), "kernels",
			 json_count(image->kernels), "build_id", json_text(image->build_id),
			 "coverage", image->coverage, "holds", holds, "code_hash",
			 digest_text(image->code_hash).text, "loaded_by", json_count(l->loaded_by),
			 "other_build", l->other_build, "match", json_text(l->match), "matched_by",
			 l->match ? match_basis_name(l->basis) : NULL, "kernel",
			 image->first_kernel ? json_text(image->first_kernel) : NULL);
}

static json_t *comparison_of(const struct comparison_result *c)
{
	json_t *first = json_array();

	vec_each(d, &c->first)
		first = json_appended(first, json_pack("{so so}", "file", json_text(d->file),
						       "detail", json_text(d->what)));
	return json_pack("{so so so so so so}", "records", json_count(c->records), "references",
			 json_count(c->references), "code_files", json_count(c->code_files),
			 "buffers", json_count(c->buffers), "differences",
			 json_count(c->differences), "first_differences", first);
}

static const char *status_of(const struct outcome *o)
{
	if (o->comparison)
		return o->comparison->differences ? "differs" : "same";
	return o->inventory ? "listed" : verdict_name(o->verdict);
}

void json_outcome(struct report *report, const struct outcome *outcome)
{
	const char *separator = "\n";
	struct sighted s;

	json_put_members(report, report->outcomes ? ",\n{" : "\n{",
			 json_pack("{so so ss si so sb}", "input", json_text(outcome->input),
				   "output", json_text(outcome->output), "status",
				   status_of(outcome), "exit_code",
				   verdict_exit_code(outcome->verdict), "error",
				   json_text(outcome->error), "skipped", outcome->skipped));
	if (outcome->comparison) {
		json_put(report, ",\n\"comparison\": ", comparison_of(outcome->comparison));
	} else if (outcome->inventory) {
		fputs(",\n\"images\": [", report->out);
		vec_each(listed, &outcome->inventory->images)
			json_put(report, listed == outcome->inventory->images.at ? "\n" : ",\n",
				 image_of(outcome, listed));
		fputs("]", report->out);
	} else if (outcome->plan) {
		json_put_members(report, ",\n", plan_members(outcome->plan));
		fputs(",\n\"findings\": [", report->out);
		for (struct finding_cursor cursor = { 0 };
		     plan_next_finding(outcome->plan, &cursor, &s); separator = ",\n")
			json_put(report, separator, finding_of(outcome->plan, &s));
		fputs("]", report->out);
	}
	fputs("}", report->out);
}

void json_end(struct report *report, struct ending ending)
{
	json_put_members(report, "],\n",
			 json_pack("{so so si}", "warnings", json_warnings(report), "error",
				   json_text(ending.error), "exit_code",
				   verdict_exit_code(ending.verdict)));
	fputs("}\n", report->out);
}
