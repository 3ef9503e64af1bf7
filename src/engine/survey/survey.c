#include "engine/resolve.h"
#include "engine/survey/learn_names.h"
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
		       (!index->files[file].has_twin || earlier->index.files[old].has_twin);
	return is_same ? old : NO_FILE;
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
			for (size_t n = 0; parts[k] && n < parts[k]->folders.len; n++)
				if (!vec_push(&survey->folders, err, parts[k]->folders.at[n]))
					return false;
	}
	strings_sort_unique(&survey->folders);
	return true;
}

static bool search(struct survey *survey, const struct survey_request *request, struct error *err)
{
	const struct capture *capture = survey->index.capture;
	const struct subject s = { .job = survey->job,
				   .index = &survey->index,
				   .selection = &survey->selection,
				   .renaming = survey->renaming,
				   .earlier = request->earlier };
	bool ok = search_records(&s, survey->files, err);

	for (size_t i = 0; ok && i < capture->tree.entries.len; i++)
		ok = survey_file(&s, i, survey, err);
	ok = ok && survey_code(&s, request->stash, survey->code, err) &&
	     survey_buffers(&s, survey->code, survey->buffers, err) &&
	     survey_container(&s, &survey->container, err) && gather_folders(survey, err);
	for (size_t i = 0; ok && i < capture->processes.len; i++)
		ok = signature_holds(survey, &capture->processes.at[i], &survey->is_signed[i], err);
	return ok && search_staying_files(survey, request->earlier, survey->files,
					  &survey->buffers_read, err);
}

bool survey_take(const struct capture *capture, const struct survey_request *request,
		 struct survey *survey_ret, struct error *err)
{
	const struct job *job = request->job;
	struct survey *survey = survey_ret;
	size_t files = capture->tree.entries.len;

	*survey = (struct survey){ .job = job, .renaming = request->renaming };
	if (!index_take(capture, job->policy, job->resources.threads, &survey->index, err) ||
	    !selection_make(&survey->index, job, &survey->selection, err))
		return false;
	if (!request->earlier &&
	    !learn_names(&survey->selection, job->resources, request->renaming, err))
		return false;
	return (survey->files = alloc_array(files, sizeof *survey->files, err)) &&
	       (survey->code = alloc_array(files, sizeof *survey->code, err)) &&
	       (survey->buffers = alloc_array(files, sizeof *survey->buffers, err)) &&
	       (survey->is_signed = alloc_array(capture->processes.len, sizeof(bool), err)) &&
	       search(survey, request, err);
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
	free(survey->is_signed);
	free(survey->folders.at);
	table_free(&survey->unknown_keys);
	findings_free(&survey->container);
	selection_free(&survey->selection);
	index_free(&survey->index);
	*survey = (struct survey){ 0 };
}
