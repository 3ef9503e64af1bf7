#include "engine/tally.h"

#include "engine/select/targets.h"

static enum byte_class class_of_stored(const struct survey *survey, size_t file)
{
	use_set uses = survey->index.files[file].uses | survey->index.files[file].cut_uses;

	if (survey->buffers[file].is_blank)
		return CLASS_ZEROS;
	if (uses & USE_BIT(USE_UPLOAD))
		return CLASS_UPLOADS;
	if (uses & USE_BIT(USE_SNAPSHOT))
		return CLASS_SNAPSHOTS;
	if (uses & USE_BIT(USE_EXPECTED))
		return CLASS_DOWNLOADS;
	return uses & USES_OF_CODE || index_place(&survey->index, file).store == STORE_CODE_OBJECTS
		       ? CLASS_CODE
		       : CLASS_UNNAMED;
}

static enum byte_class class_of(const struct survey *survey, size_t file)
{
	if (survey->selection.files[file].absence == ABSENCE_OTHER_PROCESS)
		return CLASS_OTHER;
	switch (index_place(&survey->index, file).role) {
	case ROLE_STORED:
		return class_of_stored(survey, file);
	case ROLE_EVENTS:
		return CLASS_RECORDS;
	case ROLE_MANIFEST:
		return CLASS_MANIFESTS;
	case ROLE_REGIONS:
		return CLASS_REGIONS;
	case ROLE_CODE_FILE:
	case ROLE_NOT_READ:
		return CLASS_HOST;
	default:
		return CLASS_OTHER;
	}
}

static struct contents contents_of(const struct survey *survey)
{
	const struct capture *capture = survey->index.capture;
	struct contents c = { 0 };

	for (size_t i = 0; i < index_file_count(&survey->index); i++) {
		const struct entry *entry = index_entry(&survey->index, i);
		const struct findings *code = survey->code[i].found;

		if (entry->type != ENTRY_FILE)
			continue;
		c.stored_bytes += entry->size;
		if (code && code->images.len && !(survey->index.files[i].uses & USES_OF_DATA)) {
			contents_add_code(&c, code, entry->size);
		} else if (class_of(survey, i) == CLASS_RECORDS) {
			const struct log_index *log =
				&survey->index.processes[index_place(&survey->index, i).process]
					 .log;

			contents_add_log(&c, entry->size, log->name_bytes, log->argument_bytes);
		} else {
			amount_add(&c.classes[class_of(survey, i)], entry->size);
		}
	}
	vec_each(text, &capture->tree.texts)
		amount_add(&c.classes[CLASS_CONTAINER], text->bytes.len);
	if (capture->tree.type == TREE_PACKED && S_ISREG(capture->tree.input_stat.st_mode))
		c.stored_bytes = (uint64_t)capture->tree.input_stat.st_size;
	return c;
}

static void tally_code(const struct survey *survey, size_t file, struct tally *t)
{
	const struct findings *found = survey->code[file].found;
	uint32_t process = index_place(&survey->index, file).process;

	vec_each(image, &found->images) {
		t->other_images += process != NO_PROCESS && image->target &&
				   !target_fits(span_of(image->target),
						&survey->index.processes[process].gpus);
	}
}

static void tally_withheld(const struct survey *survey, size_t file, struct withholding *w)
{
	const struct selected_file *selected = &survey->selection.files[file];
	uint64_t size = index_entry(&survey->index, file)->size;

	w->pointers += survey->buffers[file].pointers;
	if (selected->withheld & USE_BIT(USE_EXPECTED))
		amount_add(&w->downloads, size);
	if (selected->uses & USES_OF_INPUT && size < survey->job->policy->keep_buffers_below)
		amount_add(&w->small, size);
}

static enum buffer_search buffer_search_of(const struct survey *survey)
{
	if (survey->buffers_read)
		return BUFFERS_SEARCHED;
	return survey->job->policy->buffers == BUFFERS_SCAN ? BUFFERS_SEARCHED_FOR_CODE_ONLY
							    : BUFFERS_NOT_READ;
}

void tally_input(const struct survey *input, struct tally *tally)
{
	const struct index *index = &input->index;
	const struct cut *cut = &input->job->policy->cut;

	tally->before = contents_of(input);
	tally->buffer_search = buffer_search_of(input);
	tally->kept = survey_kept_bytes(input);
	tally->loses_buffers = selection_withholds(&input->selection);
	tally->loses_values = rules_remove(&input->job->policy->rules, KIND_ARGUMENT);
	tally->cut.ends_before_until = cut->has_until && index->capture->processes.len;
	for (size_t i = 0; i < index_file_count(index); i++) {
		const struct selected_file *selected = &input->selection.files[i];
		bool is_cut = selected->absence == ABSENCE_OTHER_PROCESS ||
			      selected->absence == ABSENCE_BEHIND_CUT;

		if (input->code[i].found)
			tally_code(input, i, tally);
		if (is_cut && index_entry(index, i)->type == ENTRY_FILE)
			amount_add(&tally->cut.files, index_entry(index, i)->size);
		if (selected->doubt)
			amount_add(&tally->doubts[selected->doubt], index_entry(index, i)->size);
		if (selection_withholds(&input->selection) &&
		    index_place(index, i).role == ROLE_STORED)
			tally_withheld(input, i, &tally->withheld);
	}
	for (size_t i = 0; i < index->capture->processes.len; i++) {
		const struct log_index *log = &index->processes[i].log;

		tally->records += log->records;
		tally->missing_files += log->missing_files;
		tally->cut.processes += index->processes[i].goes;
		tally->cut.ends_before_until &= log->events.last_sequence < cut->until;
		tally->cut.records += log->events.records - log->records;
	}
	if (input->renaming) {
		struct renaming_counts counts = renaming_counts(input->renaming);

		tally->renamed_names = counts.names;
		tally->renamed_identifiers = counts.identifiers;
		tally->renamed_kernels = counts.renamed_kernels;
		tally->kernels_to_choose_from = counts.kernels;
	}
}

/* The bytes that removing findings zeroes in a file. A trimmed image counts its own zeros. */
static uint64_t zeroed_in(const struct findings *found)
{
	uint64_t zeroed = 0;

	vec_each(finding, &found->list)
		if (finding->action == ACTION_REMOVED &&
		    (finding->image == NO_IMAGE || !found->images.at[finding->image].counts_zeros))
			zeroed += finding->size;
	return zeroed;
}

void tally_result(const struct survey *input, const struct survey *staged, struct tally *tally)
{
	uint64_t zeroed = 0;

	for (size_t i = 0; i < index_file_count(&input->index); i++)
		zeroed += input->code[i].found ? zeroed_in(input->code[i].found) : 0;
	tally->after = contents_of(staged);
	tally->kept = survey_kept_bytes(staged);
	zeroed = min_size(zeroed, tally->after.classes[CLASS_CODE].bytes);
	tally->after.classes[CLASS_CODE].bytes -= zeroed;
	tally->after.classes[CLASS_ZEROS].bytes += zeroed;
}
