#include "engine/examine/steps.h"
#include "engine/fates.h"

struct findings *findings_of(struct examination *e, size_t file, struct error *err)
{
	struct findings **found = &e->files[file].found;

	if (!*found)
		*found = alloc_array(1, sizeof **found, err);
	return *found;
}

static enum action action_for(const struct examination *e, struct finding finding)
{
	return rules_decide(&e->job->policy->rules, finding.kind, finding.remedy);
}

bool add_finding(struct examination *e, size_t file, struct finding finding, struct error *err)
{
	struct findings *found = findings_of(e, file, err);

	finding.action = (uint8_t)action_for(e, finding);
	finding.image = NO_IMAGE;
	return found && findings_add(found, finding, err);
}

bool add_file_finding(struct examination *e, size_t file, struct finding finding, struct error *err)
{
	finding.size = index_entry(e->index, file)->size;
	e->files[file].goes |= action_edits(action_for(e, finding));
	e->files[file].coverage = COVERAGE_FINDING;
	return add_finding(e, file, finding, err);
}

bool add_choice(struct examination *e, size_t file, struct choice choice, struct error *err)
{
	struct findings *found = findings_of(e, file, err);

	choice.image = NO_IMAGE;
	return found && findings_add_choice(found, choice, err);
}

size_t same_file_earlier(const struct examination *e, const struct examination *earlier,
			 size_t file)
{
	const struct entry *origin = index_entry(e->index, file)->unchanged;

	if (!earlier || !origin)
		return NO_FILE;

	size_t old = index_file(earlier->index, origin);
	bool is_same = e->selection->files[file].uses == earlier->selection->files[old].uses &&
		       strcmp(origin->path, index_entry(e->index, file)->path) == 0 &&
		       (!e->index->files[file].has_twin || earlier->index->files[old].has_twin);
	return is_same ? old : NO_FILE;
}

bool examined_is_buffer(const struct examination *e, size_t file)
{
	return index_place(e->index, file).role == ROLE_STORED && !e->files[file].goes &&
	       (!e->files[file].code.found || e->selection->files[file].uses & USES_OF_DATA);
}

static bool gather_folders(struct examination *e, struct error *err)
{
	for (size_t i = 0; i < index_file_count(e->index); i++) {
		const struct examined_file *file = &e->files[i];
		const struct findings *parts[] = { file->code.is_first ? file->code.found : NULL,
						   file->found };

		for (size_t k = 0; k < COUNT_OF(parts); k++)
			for (size_t n = 0; parts[k] && n < parts[k]->folders.len; n++)
				if (!vec_push(&e->folders, err, parts[k]->folders.at[n]))
					return false;
	}
	strings_sort_unique(&e->folders);
	return true;
}

/* The net under all the steps: a file that none of them took up is not called clean. */
static bool report_uncovered(struct examination *e, struct error *err)
{
	struct finding unread = { .kind = KIND_UNREADABLE, .why = "nothing read this file" };

	for (size_t i = 0; i < index_file_count(e->index); i++)
		if (!e->files[i].coverage && !add_file_finding(e, i, unread, err))
			return false;
	return true;
}

bool examine(const struct examination_request *request, struct examination *examination_ret,
	     struct error *err)
{
	struct examination *e = examination_ret;

	*e = (struct examination){ .job = request->job,
				   .index = request->selection->index,
				   .selection = request->selection,
				   .renaming = request->renaming };
	e->files = alloc_array(index_file_count(e->index), sizeof *e->files, err);
	return e->files && examine_absent_files(e, err) && examine_manifests(e, err) &&
	       examine_logs(e, err) && examine_code_files(e, request, err) &&
	       examine_withheld(e, err) && examine_other_files(e, err) &&
	       examine_container(e, err) && examine_references(e, err) &&
	       examine_signatures(e, err) && gather_folders(e, err) &&
	       search_staying_files(e, request->earlier, err) && report_uncovered(e, err);
}

static void free_findings(struct findings *found)
{
	if (found)
		findings_free(found);
	free(found);
}

void examination_free(struct examination *e)
{
	for (size_t i = 0; e->files && i < index_file_count(e->index); i++) {
		struct examined_file *file = &e->files[i];

		free_findings(file->found);
		free_findings(file->owned_code);
		if (file->edits)
			edits_free(file->edits);
		if (file->splices)
			splices_free(file->splices);
		free(file->edits);
		free(file->splices);
	}
	free(e->files);
	free(e->folders.at);
	free(e->unknown_keys.at);
	findings_free(&e->container);
	arena_free(&e->text);
	*e = (struct examination){ 0 };
}
