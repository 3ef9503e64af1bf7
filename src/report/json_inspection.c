/* What `scrub` and `check` say of one input in the JSON report. */
#include "report/formats.h"
#include "report/json_out.h"
#include "report/words.h"

/* What HRR's own `verify` prints for a process. */
struct verify_counts {
	uint64_t hardware_ids, debug_info_files, path_files, unchecked_fat_binaries,
		fat_binaries_scanned;
};

/* The counts describe the capture as the command leaves it. */
static void count_file(const struct result *result, const struct result_file *file,
		       struct verify_counts *c)
{
	const struct findings *parts[] = { file->code, file->found };
	bool edited = result_is_edited(result);
	kind_set kinds = 0;

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		for (size_t n = 0; parts[i] && n < parts[i]->list.len; n++) {
			const struct finding *f = &parts[i]->list.at[n];

			if (edited && action_edits(f->action))
				continue;
			kinds |= KIND_BIT(f->kind);
			c->hardware_ids += f->kind == KIND_HARDWARE_ID ? f->count : 0;
		}
	}
	c->debug_info_files += !!(kinds & KIND_BIT(KIND_DEBUG_INFO));
	c->path_files += !!(kinds & (KIND_BIT(KIND_SOURCE_PATH) | KIND_BIT(KIND_OTHER_PATH)));
	if (!file->code || !file->is_blob)
		return;
	if (kinds & KIND_BIT(KIND_UNREADABLE))
		c->unchecked_fat_binaries++;
	else
		c->fat_binaries_scanned++;
}

static json_t *process_of(const struct result_process *p, const struct verify_counts *c)
{
	return json_pack("{so si so sb so so so so so so sb sb sb so so}", "process",
			 json_text(p->name), "events_version", p->events_version, "records",
			 json_count(p->records), "complete", p->complete, "missing_files",
			 json_count(p->missing_files), "hardware_ids", json_count(c->hardware_ids),
			 "debug_info_files", json_count(c->debug_info_files), "path_files",
			 json_count(c->path_files), "unchecked_fat_binaries",
			 json_count(c->unchecked_fat_binaries), "fat_binaries_scanned",
			 json_count(c->fat_binaries_scanned), "empty_log", p->empty_log,
			 "metadata_only", p->lacks_contents, "left_out", p->goes, "cut_extended_to",
			 p->cut_extended ? json_count(p->last_event) : json_null(),
			 "signature_fault", json_text(p->signature_fault));
}

static json_t *processes_of(const struct result *result)
{
	struct error ignored;
	struct verify_counts *counts = alloc_array(result->processes.len, sizeof *counts, &ignored);
	json_t *list = json_array();

	if (!counts)
		return json_appended(list, NULL);
	vec_each(file, &result->files)
		if (file->process)
			count_file(result, file, &counts[file->process - result->processes.at]);
	for (size_t i = 0; i < result->processes.len; i++)
		list = json_appended(list, process_of(&result->processes.at[i], &counts[i]));
	free(counts);
	return list;
}

static json_t *summary_of(const struct result *result)
{
	struct sum sums[KIND_COUNT][ACTION_COUNT];
	json_t *list = json_array();

	result_sum(result, result_next_entry, sums);
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		for (enum action action = 0; action < ACTION_COUNT; action++) {
			const struct sum *sum = &sums[kind][action];

			if (sum->count)
				list = json_appended(
					list, json_pack("{ss ss so so so ss}", "kind",
							kind_table[kind].name, "action",
							finding_state(result, action), "count",
							json_count(sum->count), "files",
							json_count(sum->files), "bytes",
							json_count(sum->bytes), "prevention",
							kind_table[kind].prevention));
		}
	}
	return list;
}

static json_t *with_text(json_t *object, const char *key, const char *text)
{
	return text ? json_with(object, key, json_text(text)) : object;
}

static json_t *finding_of(const struct report *report, const struct result *result,
			  const struct located_finding *at)
{
	const struct finding *f = &at->finding;
	const struct image *image = at->image;
	const struct stated_acceptance *acceptance = finding_acceptance(report->policy, f);
	json_t *object = json_pack(
		"{ss ss so so so so so so so so so}", "kind", kind_table[f->kind].name, "action",
		finding_state(result, f->action), "process",
		json_text(at->file->process ? at->file->process->name : NULL), "file",
		json_text(at->file->name), "entry", json_text(image ? image->entry : NULL),
		"section", json_text(f->section), "offset", json_count(f->offset), "size",
		json_count(f->size), "count", json_count(f->count), "detail", json_text(f->why),
		"fingerprint",
		json_text(image ? digest_text(image_fingerprint(image, f->kind)).text : NULL));

	if (acceptance && acceptance->lapsed)
		object = with_text(object, "acceptance_expired", acceptance->expires);
	else if (acceptance)
		object = with_text(object, "reason", acceptance->reason);
	if (at->is_choice)
		object = json_with(object, "choice", json_true());
	if (f->pattern)
		object = json_with(object, "pattern",
				   json_pattern(&report->policy->patterns, f->pattern));
	object = with_text(object, "value", f->value);
	object = with_text(object, "within", f->within);
	object = with_text(object, "symbol", f->symbol);
	return with_text(object, "kernel", image ? image->first_kernel : NULL);
}

void json_inspection(struct report *report, const struct result *result)
{
	static const char *const forms[] = { [INPUT_CAPTURE] = "capture",
					     [INPUT_CODE_FILE] = "code-file",
					     [INPUT_PACKAGE] = "package",
					     [INPUT_UNOPENED] = "unopened" };
	static const char *const signatures[] = { [SIGNATURE_NONE] = NULL,
						  [SIGNATURE_DROPPED] = "dropped",
						  [SIGNATURE_MADE] = "made",
						  [SIGNATURE_VERIFIED] = "verified",
						  [SIGNATURE_FAILED] = "failed" };
	const char *separator = "\n";
	struct located_finding at;

	json_put_members(report, ",\n",
			 json_pack("{ss sb sb ss? so ss?}", "form", forms[result->form], "written",
				   result->written, "signed", result->signature == SIGNATURE_MADE,
				   "signature", signatures[result->signature], "digests",
				   json_digests(result), "note", result->note));
	if (result->reduction)
		json_put(report, ",\n\"reduction\": ", json_reduction(result));
	json_tally(report, result);
	json_put_members(
		report, ",\n",
		json_pack("{so so so so}", "unknown_manifest_keys",
			  json_count(result->unknown_key_count), "build_folders",
			  report->policy->shows_values ? json_texts(&result->folders) : json_null(),
			  "processes", processes_of(result), "summary", summary_of(result)));
	fputs(",\n\"findings\": [", report->out);
	for (struct result_cursor cursor = { 0 };
	     result_next_entry(result, &cursor, &at) && report_goes_on(report); separator = ",\n")
		json_put(report, separator, finding_of(report, result, &at));
	fputs("]", report->out);
}
