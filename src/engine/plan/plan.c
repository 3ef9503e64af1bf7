#include "engine/plan/parts.h"
#include "engine/record_names.h"
#include "engine/resolve.h"

static bool add_consequence(const struct survey *survey, struct planned_file *file,
			    struct finding finding, struct error *err)
{
	return resolve_finding(&survey->job->policy->rules, finding, &file->consequences, err);
}

static struct planned_file plan_file(const struct survey *survey, size_t i)
{
	const struct code_facts *code = &survey->code[i];
	struct planned_file file = { .gets_zeros = survey->buffers[i].needs_zeros,
				     .keeps_pointers = survey->buffers[i].pointers,
				     .edits = survey->files[i].edits,
				     .splices = survey->files[i].splices };

	if (survey->files[i].loses_times)
		file.timeline = &survey->timelines[index_place(&survey->index, i).process];
	if (survey_drops(survey, i)) {
		file.fate = FILE_LEFT_OUT;
	} else if (code->changes) {
		file.fate = FILE_REWRITTEN;
		file.code = &code->staged;
		file.code_hash = code->hash;
	} else if (file.timeline || (file.edits && file.edits->list.len) ||
		   (file.splices && file.splices->len)) {
		file.fate = FILE_REWRITTEN;
	}
	return file;
}

static bool is_accounted_for(const struct survey *survey, size_t file)
{
	bool is_blob = index_place(&survey->index, file).store == STORE_BLOBS;

	return survey->files[file].is_accounted_for || survey->code[file].found ||
	       survey_drops(survey, file) || (is_blob && survey_is_buffer(survey, file));
}

static enum reference_fate fate_of(const struct plan *plan, const struct log_index *log,
				   const struct reference *reference)
{
	bool is_exempt =
		reference->kept == KEPT_WHOLE || (reference->kept && reference->file != NO_FILE);
	bool withholds = log->loses_buffers && !is_exempt;
	bool is_input = USE_BIT(reference->use) & USES_OF_INPUT;

	if (!reference->count || reference_lacks_content(log, reference))
		return REFERENCE_STAYS;
	if (withholds && reference->use == USE_EXPECTED)
		return REFERENCE_CLEARED;
	if (reference->file == NO_FILE)
		return withholds && is_input && hash_order(reference->hash, hash_of_zeros(0))
			       ? REFERENCE_GETS_EMPTY
			       : REFERENCE_STAYS;

	const struct planned_file *file = &plan->files[reference->file];
	bool may_be_input = is_input || (!reference->type && file->fate == FILE_LEFT_OUT);
	if (may_be_input && file->gets_zeros && !is_exempt)
		return REFERENCE_GETS_ZEROS;
	/* The hash of a file that is left out would identify it. */
	if (file->fate == FILE_LEFT_OUT)
		return REFERENCE_CLEARED;
	return file->fate == FILE_REWRITTEN ? REFERENCE_FOLLOWS_FILE : REFERENCE_STAYS;
}

static bool plan_parts(const struct survey *survey, struct plan *plan, struct error *err)
{
	vec_each(kept, &survey->kept_buffers) {
		struct planned_part part = { kept->process, kept->reference, kept->stand_in };

		if (kept->reference->kept > KEPT_WHOLE && kept->reference->file != NO_FILE &&
		    !kept->is_done && !vec_push(&plan->parts, err, part))
			return false;
	}
	return true;
}

/* It is listed with the last log. */
static bool check_max_data(const struct survey *survey, struct planned_file *log, struct error *err)
{
	const struct policy *policy = survey->job->policy;
	struct kept_bytes kept = survey_kept_bytes(survey);
	struct finding excess = { .kind = kept.buffers.bytes > kept.arguments ? KIND_BUFFER
									      : KIND_ARGUMENT,
				  .remedy = REMEDY_FATAL,
				  .size = kept_total(kept),
				  .why = "more data than --max-data allows" };

	return !policy->has_max_data || excess.size <= policy->max_data ||
	       add_consequence(survey, log, excess, err);
}

/* Needs the fates of the stored files, and the parts. */
static bool plan_log(const struct survey *survey, const struct plan *plan,
		     const struct log_index *log, struct planned_file *file, struct error *err)
{
	bool changes = log->cut.drops_records || (log->events.tail && !log->tail_stays);

	file->reference_fates =
		alloc_array(log->references.len, sizeof *file->reference_fates, err);
	if (!file->reference_fates)
		return false;
	for (size_t i = 0; i < log->references.len; i++) {
		const struct reference *reference = &log->references.at[i];
		struct finding stray = {
			.kind = KIND_UNKNOWN_VERSION,
			.offset = reference->offset,
			.size = HASH_SIZE,
			.why = "a changed file's hash is in a field of unknown meaning; it is "
			       "updated, but a size beside it is not"
		};

		file->reference_fates[i] = fate_of(plan, log, reference);
		if (file->reference_fates[i] == REFERENCE_STAYS)
			continue;
		changes = true;
		if (reference->use == USE_UNKNOWN && !add_consequence(survey, file, stray, err))
			return false;
	}
	vec_each(part, &plan->parts)
		if (log == &plan->index->processes[part->process].log)
			file->reference_fates[part->reference - log->references.at] =
				REFERENCE_GETS_PART;
	changes |= log->idle_variables.keys.len || log->values.zeroed || plan->parts.len;
	vec_each(lookup, &log->lookups)
		changes = changes || name_alias(plan->renaming, lookup->use, lookup->name).len;
	if (changes)
		file->fate = FILE_REWRITTEN;
	return true;
}

static bool plan_logs(const struct survey *survey, struct plan *plan, struct error *err)
{
	struct planned_file *file = NULL;

	for (size_t i = 0; i < plan->index->capture->processes.len; i++) {
		const struct log_index *log = &plan->index->processes[i].log;

		if (!log->events.process)
			continue;
		file = &plan->files[index_file(plan->index, log->events.process->events)];
		if (!plan_log(survey, plan, log, file, err))
			return false;
	}
	return !file || check_max_data(survey, file, err);
}

static bool changes_signed_file(const struct plan *plan, const struct process *process)
{
	for (size_t i = 0; i < index_file_count(plan->index); i++)
		if (plan->files[i].fate != FILE_COPIED &&
		    signed_entry_path(process, index_entry(plan->index, i)))
			return true;
	return plan->note.exists && !*process->folder;
}

/* A stale list is a leak: it has the names and digests of the files as they were. */
static bool plan_signature(const struct survey *survey, struct plan *plan, size_t number,
			   struct error *err)
{
	static const char *const names[] = { SIGNED_LIST_NAME, SIGNATURE_NAME };
	const struct capture *capture = plan->index->capture;
	const struct process *process = &capture->processes.at[number];
	struct finding stale = { .kind = KIND_LEFTOVER,
				 .remedy = REMEDY_SAFE,
				 .why = "a signature that no longer holds" };

	if (plan->index->processes[number].goes ||
	    (survey->is_signed[number] && !changes_signed_file(plan, process)))
		return true;
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct entry *half = tree_find_in(&capture->tree, process->folder, names[i]);

		if (!half)
			continue;

		struct planned_file *file = &plan->files[index_file(plan->index, half)];
		stale.size = half->size;
		if (!add_consequence(survey, file, stale, err))
			return false;
		if (action_edits(
			    rules_decide(&survey->job->policy->rules, stale.kind, stale.remedy))) {
			file->fate = FILE_LEFT_OUT;
			plan->drops_signature = true;
		}
	}
	return true;
}

static bool has_container_text(const struct survey *survey)
{
	const struct tree *tree = &survey->index.capture->tree;

	vec_each(text, &tree->texts)
		if (text->type != TEXT_TOP_FOLDER)
			return true;
	return tree->names_owners || findings_unclean(&survey->container);
}

bool plan_make(const struct survey *survey, struct plan *plan_ret, struct error *err)
{
	const struct index *index = &survey->index;
	const struct capture *capture = index->capture;
	struct plan *plan = plan_ret;

	*plan = (struct plan){ .index = index,
			       .renaming = survey->renaming,
			       .drops_container_text = has_container_text(survey) };

	bool ok = (plan->files = alloc_array(index_file_count(index), sizeof *plan->files, err));
	for (size_t i = 0; ok && i < index_file_count(index); i++) {
		struct finding unread = { .kind = KIND_UNREADABLE,
					  .size = index_entry(index, i)->size,
					  .why = "nothing read this file" };

		plan->files[i] = plan_file(survey, i);
		ok = is_accounted_for(survey, i) ||
		     add_consequence(survey, &plan->files[i], unread, err);
	}
	ok = ok && plan_parts(survey, plan, err) && plan_logs(survey, plan, err) &&
	     plan_choices(survey, plan, err) && plan_note(survey, plan, err);
	/* Backwards, since a root that is a process itself signs the folders inside it too. */
	for (size_t i = capture->processes.len; ok && i--;)
		ok = plan_signature(survey, plan, i, err);
	if (!ok)
		return false;
	plan->verdict = plan_verdict(survey, plan);
	return true;
}

void plan_free(struct plan *plan)
{
	for (size_t i = 0; plan->files && i < index_file_count(plan->index); i++) {
		free(plan->files[i].reference_fates);
		findings_delete(plan->files[i].consequences);
	}
	free(plan->files);
	free(plan->parts.at);
	*plan = (struct plan){ 0 };
}
