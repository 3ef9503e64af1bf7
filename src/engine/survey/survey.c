#include "engine/resolve.h"
#include "engine/survey/decider.h"
#include "engine/survey/steps.h"

bool add_finding(const struct subject *s, struct file_facts *facts, struct finding finding,
		 struct error *err)
{
	return resolve_finding(&s->job->policy->rules, finding, &facts->found, err);
}

bool add_file_finding(const struct subject *s, size_t file, struct file_facts *facts,
		      struct finding finding, struct error *err)
{
	finding.size = index_entry(s->index, file)->size;
	facts->goes |=
		action_edits(rules_decide(&s->job->policy->rules, finding.kind, finding.remedy));
	facts->is_accounted_for = true;
	return add_finding(s, facts, finding, err);
}

size_t same_file_earlier(const struct selection *selection, const struct survey *earlier,
			 size_t file)
{
	const struct index *index = selection->index;
	const struct entry *origin = index_entry(index, file)->unchanged;

	if (!earlier || !origin)
		return NO_FILE;

	size_t old = index_file(&earlier->index, origin);
	bool is_same = selection->files[file].uses == earlier->selection.files[old].uses &&
		       strcmp(origin->path, index_entry(index, file)->path) == 0 &&
		       (!index->files[file].is_also_code_object ||
			earlier->index.files[old].is_also_code_object);
	return is_same ? old : NO_FILE;
}

struct kept_bytes survey_kept_bytes(const struct survey *survey)
{
	struct kept_bytes kept = { 0 };

	vec_each(buffer, &survey->kept_buffers)
		if (buffer->bytes)
			amount_add(&kept.buffers, buffer->bytes);
	for (size_t i = 0; i < survey->index.capture->processes.len; i++)
		kept.arguments += survey->index.processes[i].log.values.kept;
	return kept;
}

bool survey_drops(const struct survey *survey, size_t file)
{
	return survey->selection.files[file].absence || survey->files[file].goes ||
	       survey->code[file].goes || survey->buffers[file].goes;
}

bool survey_is_buffer(const struct survey *survey, size_t file)
{
	return index_place(&survey->index, file).role == ROLE_STORED &&
	       !survey_drops(survey, file) &&
	       (!survey->code[file].found || survey->selection.files[file].uses & USES_OF_DATA);
}

static bool survey_file(const struct subject *s, size_t file, struct survey *survey,
			struct error *err)
{
	struct file_facts *facts = &survey->files[file];

	if (s->selection->files[file].absence)
		return true;
	switch (index_place(s->index, file).role) {
	case ROLE_MANIFEST:
		return survey_manifest(s, file, facts, &survey->unknown_keys, err);
	case ROLE_EVENTS:
		return survey_log(s, file, facts, err);
	default:
		return survey_other_file(s, file, facts, err);
	}
}

static bool gather_folders(struct survey *survey, struct error *err)
{
	for (size_t i = 0; i < index_file_count(&survey->index); i++) {
		const struct findings *parts[] = { survey->code[i].is_first ? survey->code[i].found
									    : NULL,
						   survey->files[i].found };

		for (size_t k = 0; k < COUNT_OF(parts); k++)
			if (parts[k] &&
			    !table_insert_all(&survey->folders, &parts[k]->folders, err))
				return false;
	}
	return true;
}

static bool read_code(const struct subject *s, const struct survey_request *request,
		      struct survey *survey, struct error *err)
{
	return selection_make(&survey->index, s->job, &survey->selection, err) &&
	       settle_by_symbols(&survey->selection, request->renaming, s->job->resources, err) &&
	       survey_code(s, request->stash, survey->code, err);
}

/* The logs are searched while they are indexed, unless that must wait to know which names
 * change or go. */
static bool read_logs_and_code(const struct subject *s, const struct capture *capture,
			       const struct survey_request *request, struct survey *survey,
			       struct error *err)
{
	unsigned threads = s->job->resources.threads;
	struct record_search search = { .s = s,
					.matchers = matchers_make(threads, err),
					.files = survey->files };
	struct log_reader reader = record_search_reader(&search);
	const struct rules *rules = &s->job->policy->rules;
	bool waits = renaming_is_learning(s->renaming) ||
		     (rules->patterns.len && rules_remove(rules, KIND_UNUSED));
	bool ok = search.matchers &&
		  index_take(capture, s->job->policy, s->job->resources, waits ? NULL : &reader,
			     &survey->index, err) &&
		  read_code(s, request, survey, err) &&
		  (!waits || logs_read(&survey->index, threads, &reader, err));

	matchers_free(search.matchers, threads);
	return ok;
}

bool survey_take(const struct capture *capture, const struct survey_request *request,
		 struct survey *survey_ret, struct error *err)
{
	struct survey *survey = survey_ret;
	size_t files = capture->tree.entries.len;
	const struct subject s = { .job = request->job,
				   .index = &survey->index,
				   .selection = &survey->selection,
				   .renaming = request->renaming,
				   .earlier = request->earlier };

	*survey = (struct survey){ .job = s.job, .renaming = s.renaming, .index.capture = capture };

	bool ok = (survey->files = alloc_array(files, sizeof *survey->files, err)) &&
		  (survey->code = alloc_array(files, sizeof *survey->code, err)) &&
		  (survey->buffers = alloc_array(files, sizeof *survey->buffers, err)) &&
		  (survey->is_signed = alloc_array(capture->processes.len, sizeof(bool), err)) &&
		  (survey->timelines =
			   alloc_array(capture->processes.len, sizeof *survey->timelines, err)) &&
		  read_logs_and_code(&s, capture, request, survey, err);
	for (size_t i = 0; ok && i < files; i++)
		ok = survey_file(&s, i, survey, err);
	for (size_t i = 0; ok && i < capture->processes.len; i++)
		ok = survey_timing(&s, i, survey->files, &survey->timelines[i], err);
	ok = ok && survey_buffers(&s, survey->code, survey->buffers, &survey->kept_buffers, err) &&
	     measure_buffers(survey, survey->buffers, err) &&
	     survey_container(&s, &survey->container, err) && gather_folders(survey, err);
	for (size_t i = 0; ok && i < capture->processes.len; i++)
		ok = signature_holds(survey, &capture->processes.at[i], &survey->is_signed[i], err);
	return ok && search_staying_files(survey, request->earlier, survey->files,
					  &survey->buffers_read, err);
}

void survey_free(struct survey *survey)
{
	for (size_t i = 0; survey->code && i < index_file_count(&survey->index); i++) {
		struct file_facts *file = &survey->files[i];

		findings_delete(survey->code[i].owned);
		findings_delete(file->found);
		if (file->edits)
			edits_free(file->edits);
		if (file->splices)
			splices_free(file->splices);
		free(file->edits);
		free(file->splices);
	}
	free(survey->files);
	free(survey->code);
	free(survey->buffers);
	for (size_t i = 0; survey->timelines && i < survey->index.capture->processes.len; i++)
		free(survey->timelines[i].at);
	free(survey->timelines);
	free(survey->kept_buffers.at);
	free(survey->is_signed);
	table_free(&survey->folders);
	table_free(&survey->unknown_keys);
	findings_free(&survey->container);
	selection_free(&survey->selection);
	index_free(&survey->index);
	*survey = (struct survey){ 0 };
}
