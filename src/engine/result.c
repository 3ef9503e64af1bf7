#include "engine/result.h"

#include "capture/public_names.h"
#include "engine/tally.h"
#include "findings/finding_copy.h"

#define CONTAINER_NAME "(the archive's own text)"
#define STAGED_NAME "(the scrubbed result)"

static const char *file_name(const struct survey *survey, size_t file, struct result *result,
			     struct error *err)
{
	if (survey->job->policy->rules.want_values)
		return index_entry(&survey->index, file)->path;
	if (survey->files[file].is_foreign &&
	    index_place(&survey->index, file).role != ROLE_REGIONS &&
	    index_place(&survey->index, file).role != ROLE_NOTE)
		return FOREIGN_FILE_NAME;
	return public_file_name(survey->index.capture, file, &result->text, err);
}

static bool add_processes(const struct survey *survey, struct result *result, struct error *err)
{
	for (size_t i = 0; i < survey->index.capture->processes.len; i++) {
		const struct process_index *process = &survey->index.processes[i];
		const struct log_index *log = &process->log;
		const struct entry *events = survey->index.capture->processes.at[i].events;
		struct result_process row = {
			.name = shown_process_name(survey->index.capture, i,
						   survey->job->policy->rules.want_values,
						   &result->text, err),
			.events_version = process->whole.version,
			.records = process->whole.records,
			.missing_files = log->missing_files,
			.complete = log->events.has_trailer,
			.empty_log = events && !events->size,
			.lacks_contents = log->lacks_contents,
			.goes = process->goes,
			.cut_extended = log->cut.extended,
			.last_event = log->cut.last,
		};

		if (!row.name || !vec_push(&result->processes, err, row))
			return false;
	}
	return true;
}

static bool add_files(const struct review *review, struct result *result, struct error *err)
{
	const struct survey *survey = &review->survey;

	for (size_t i = 0; i < index_file_count(&survey->index); i++) {
		struct place place = index_place(&survey->index, i);

		if (!survey->code[i].found && !survey->files[i].found &&
		    !review->plan.files[i].consequences)
			continue;

		struct result_file file = {
			.name = file_name(survey, i, result, err),
			.process = place.process == NO_PROCESS
					   ? NULL
					   : &result->processes.at[place.process],
			.size = index_entry(&survey->index, i)->size,
			.code = survey->code[i].found,
			.found = survey->files[i].found,
			.consequences = review->plan.files[i].consequences,
			.is_blob = place.store == STORE_BLOBS,
		};
		if (!file.name || !vec_push(&result->files, err, file))
			return false;
	}
	return !survey->container.list.len ||
	       vec_push(
		       &result->files, err,
		       (struct result_file){ .name = CONTAINER_NAME, .found = &survey->container });
}

static bool copy_keys(const struct table *from, struct strings *to, struct error *err)
{
	vec_each(key, &from->keys)
		if (!vec_push(to, err, (const char *)key->data))
			return false;
	strings_sort_unique(to);
	return true;
}

static enum result_mode mode_of(enum purpose purpose)
{
	if (purpose == PURPOSE_CHECK)
		return MODE_CHECK;
	return purpose == PURPOSE_DRY_RUN ? MODE_DRY_RUN : MODE_SCRUB;
}

static bool take_note(const struct index *index, struct result *result, struct error *err)
{
	result->note = NULL;
	return !index->note.exists ||
	       (result->note =
			arena_copy(&result->text, span_of(note_text(&index->note).text), err));
}

bool result_describe(const struct review *review, struct result *result, struct error *err)
{
	static const enum input_form forms[] = { [FORM_CAPTURE] = INPUT_CAPTURE,
						 [FORM_CODE_FILE] = INPUT_CODE_FILE,
						 [FORM_PACKAGE] = INPUT_PACKAGE };
	const struct survey *survey = &review->survey;
	const struct capture *capture = survey->index.capture;
	const struct job *job = survey->job;

	result->input = job->input;
	result->output = job_edits(job) && job->to.path && *job->to.path ? job->to.path : NULL;
	result->verdict = review->plan.verdict;
	result->mode = mode_of(job->purpose);
	result->form = forms[capture->form];
	result->names_owners = capture->tree.names_owners;
	result->unknown_key_count = survey->unknown_keys.keys.len;
	result->signature =
		review->plan.drops_signature && job_edits(job) ? SIGNATURE_DROPPED : SIGNATURE_NONE;
	tally_input(survey, &result->tally);
	if (job->policy->rules.want_values &&
	    !(copy_keys(&survey->unknown_keys, &result->unknown_keys, err) &&
	      copy_keys(&survey->folders, &result->folders, err)))
		return false;
	if (!take_note(&survey->index, result, err) || !add_processes(survey, result, err) ||
	    !add_files(review, result, err))
		return false;
	result_sum_findings(result);
	return true;
}

static bool add_obstacle(struct finding finding, struct findings *obstacles, struct error *err)
{
	if (finding.action != ACTION_UNCHECKED)
		finding.action = ACTION_FAILS;
	if (finding.remedy != REMEDY_FATAL)
		finding.remedy = REMEDY_NONE;
	finding.image = NO_IMAGE;
	finding.why = arena_printf(&obstacles->text, err,
				   "scrubbing would bring it about or leave it%s%s",
				   finding.why ? ": " : "", finding.why ? finding.why : "");
	return finding.why && findings_add_copy(obstacles, finding, FINDINGS_LOCATED, err);
}

/* All that a second scrub would stop at, remove or give up. */
static bool add_obstacles(const struct findings *found, struct findings *obstacles,
			  struct error *err)
{
	if (!found)
		return true;
	vec_each(finding, &found->list)
		if ((action_blocks(finding->action) || action_edits(finding->action)) &&
		    !add_obstacle(*finding, obstacles, err))
			return false;
	vec_each(choice, &found->choices) {
		struct finding left = choice_entry(choice);

		left.remedy = REMEDY_FATAL;
		if (!add_obstacle(left, obstacles, err))
			return false;
	}
	return true;
}

static void count_staying_records(const struct index *input, struct result *result)
{
	for (size_t i = 0; i < result->processes.len; i++)
		result->processes.at[i].records = input->processes[i].log.records;
}

bool result_add_staged(const struct staging *staging, const struct review *check,
		       struct findings *obstacles, struct result *result, struct error *err)
{
	const struct survey *survey = &check->survey;

	result->verdict = verdict_worse(result->verdict, check->plan.verdict);
	result->tally.merged = staging->merged;
	tally_result(survey, &result->tally);
	/* The size of an archive is known only once it is written. */
	if (staging->sink->type == TREE_PACKED)
		result->tally.after.stored_bytes = 0;
	if (verdict_passes(check->plan.verdict)) {
		count_staying_records(staging->plan->index, result);
		return take_note(&survey->index, result, err);
	}
	for (size_t i = 0; i < index_file_count(&survey->index); i++)
		if (!add_obstacles(survey->code[i].found, obstacles, err) ||
		    !add_obstacles(survey->files[i].found, obstacles, err) ||
		    !add_obstacles(check->plan.files[i].consequences, obstacles, err))
			return false;
	if (!add_obstacles(&survey->container, obstacles, err) ||
	    !vec_push(&result->files, err,
		      (struct result_file){ .name = STAGED_NAME, .found = obstacles }))
		return false;
	result_sum(result, result_next_finding, result->tally.findings);
	return true;
}
