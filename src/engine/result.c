#include "engine/result.h"

static const char *shown_name(const struct plan *plan, size_t file)
{
	enum role role = plan->capture.places[file].role;

	if (plan->job.policy->rules.want_values)
		return plan_entry(plan, file)->path;
	if (role == ROLE_REGIONS)
		return "(a file in regions/)";
	return role == ROLE_FOREIGN ? "(a foreign file)" : plan_entry(plan, file)->path;
}

static bool add_processes(const struct plan *plan, struct result *result, struct error *err)
{
	for (size_t i = 0; i < plan->capture.processes.len; i++) {
		const struct process_plan *p = &plan->processes[i];
		const struct process *process = &plan->capture.processes.at[i];

		if (!vec_push(&result->processes, err,
			      (struct result_process){
				      .name = *process->folder ? process->folder : ".",
				      .events_version = p->events.version,
				      .records = p->events.records,
				      .missing_files = p->missing_files,
				      .complete = p->events.has_trailer,
				      .empty_log = process->events && !process->events->size }))
			return false;
		result->tally.records += p->events.records;
		result->tally.missing_files += p->missing_files;
	}
	return true;
}

static enum byte_class class_of(const struct plan *plan, size_t file)
{
	switch (plan->capture.places[file].role) {
	case ROLE_EVENTS:
		return CLASS_RECORDS;
	case ROLE_MANIFEST:
		return CLASS_MANIFESTS;
	case ROLE_REGIONS:
		return CLASS_REGIONS;
	case ROLE_STORED:
		return plan->files[file].uses ? CLASS_UPLOADS : CLASS_UNNAMED;
	default:
		return CLASS_OTHER;
	}
}

static void count_file(const struct plan *plan, size_t file, bool is_edited,
		       struct contents *contents)
{
	const struct findings *code = plan->files[file].code;
	uint32_t process = plan->capture.places[file].process;
	uint64_t size = plan_entry(plan, file)->size;

	if (plan_entry(plan, file)->type != ENTRY_FILE)
		return;
	if (code && !plan_is_buffer(plan, file))
		contents_add_code(contents, code, size, is_edited);
	else if (class_of(plan, file) == CLASS_RECORDS)
		contents_add_log(contents, size, plan->processes[process].name_bytes,
				 plan->processes[process].argument_bytes);
	else
		amount_add(&contents->classes[class_of(plan, file)], size);
}

static bool add_file(const struct plan *plan, size_t file, struct result *result, struct error *err)
{
	const struct file_plan *f = &plan->files[file];
	struct place place = plan->capture.places[file];

	count_file(plan, file, false, &result->tally.before);
	if (f->fate != FATE_LEFT_OUT)
		count_file(plan, file, true, &result->tally.after);
	if (!f->code && !f->found)
		return true;
	return vec_push(
		&result->files, err,
		(struct result_file){ .name = shown_name(plan, file),
				      .process = place.process == NO_PROCESS
							 ? NULL
							 : &result->processes.at[place.process],
				      .size = plan_entry(plan, file)->size,
				      .code = f->code,
				      .found = f->found,
				      .is_blob = place.store == STORE_BLOBS });
}

static bool copy_values(const struct strings *values, struct strings *copy, struct error *err)
{
	vec_each(value, values)
		if (!vec_push(copy, err, *value))
			return false;
	return true;
}

static enum signature_state signature_of(const struct plan *plan)
{
	if (plan->written && plan->job.key)
		return SIGNATURE_MADE;
	return plan->stale_signatures && plan_edits(plan) ? SIGNATURE_DROPPED : SIGNATURE_NONE;
}

bool result_of_plan(const struct plan *plan, struct result *result_ret, struct error *err)
{
	static const enum result_mode modes[] = { [PURPOSE_CHECK] = MODE_CHECK,
						  [PURPOSE_DRY_RUN] = MODE_DRY_RUN,
						  [PURPOSE_SCRUB] = MODE_SCRUB };
	static const enum input_form forms[] = { [FORM_CAPTURE] = INPUT_CAPTURE,
						 [FORM_CODE_FILE] = INPUT_CODE_FILE,
						 [FORM_PACKAGE] = INPUT_PACKAGE };

	*result_ret = (struct result){
		.input = plan->job.input,
		.verdict = plan->verdict,
		.mode = modes[plan->job.purpose],
		.form = forms[plan->capture.form],
		.written = plan->written,
		.names_owners = plan->capture.tree.names_owners,
		.tally = { .merged = plan->merged,
			   .buffer_search =
				   plan->buffers_read ? BUFFERS_SEARCHED : BUFFERS_NOT_READ },
		.unknown_key_count = plan->unknown_keys.len,
		.signature = signature_of(plan),
	};
	if (!add_processes(plan, result_ret, err))
		return false;
	for (size_t i = 0; i < plan_file_count(plan); i++)
		if (!add_file(plan, i, result_ret, err))
			return false;
	result_sum_findings(result_ret);
	if (!plan->job.policy->rules.want_values)
		return true;
	return copy_values(&plan->folders, &result_ret->folders, err) &&
	       copy_values(&plan->unknown_keys, &result_ret->unknown_keys, err);
}
