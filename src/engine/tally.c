#include "engine/tally.h"

#include "engine/select/targets.h"

static enum byte_class class_of_stored(const struct survey *survey, size_t file)
{
	use_set uses = survey->index.files[file].uses | survey->index.files[file].cut_uses;

	if (survey->buffers[file].measure.is_known && !survey->buffers[file].measure.data_bytes)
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

static void add_code(const struct survey *survey, size_t file, struct contents *c)
{
	const struct findings *code = survey->code[file].found;
	uint32_t process = index_place(&survey->index, file).process;

	contents_add_code(c, code, index_entry(&survey->index, file)->size);
	vec_each(image, &code->images)
		c->other_images += process != NO_PROCESS && image->target &&
				   !target_fits(span_of(image->target),
						&survey->index.processes[process].gpus);
}

static void add_file(const struct survey *survey, size_t file, struct contents *c)
{
	const struct findings *code = survey->code[file].found;
	const struct buffer_measure *measure = &survey->buffers[file].measure;
	uint64_t size = index_entry(&survey->index, file)->size;
	enum byte_class class = class_of(survey, file);

	c->stored_bytes += size;
	if (code && code->images.len && !(survey->index.files[file].uses & USES_OF_DATA)) {
		add_code(survey, file, c);
		return;
	}
	if (class == CLASS_RECORDS) {
		const struct whole_log *log =
			&survey->index.processes[index_place(&survey->index, file).process].whole;

		contents_add_log(c, size, log->name_bytes, log->argument_bytes);
		return;
	}
	amount_add(&c->classes[class], size);
	c->code_files += code || class == CLASS_CODE;
	c->images += code ? code->images.len : 0;
	c->unread_code_files += !code && class == CLASS_CODE;
	c->knows_data &= measure->is_known || class < CLASS_UPLOADS || class > CLASS_UNNAMED;
	c->data_bytes += measure->data_bytes;
	c->pointers += measure->pointers;
}

/* The monotonic clock is past this within seconds of a boot. */
#define LATEST_FLAT_TIME UINT32_MAX

static void add_process(const struct process_index *process, struct contents *c)
{
	const struct log_index *log = &process->log;
	bool is_whole = log->records == process->whole.records && !log_has_unknown_records(log);

	c->processes++;
	c->records += process->whole.records;
	version_range_add(&c->versions, process->whole.version);
	c->knows_values &= is_whole && !log->values.has_unknown_bytes;
	c->value_bytes += log->values.all;
	c->lacks_times &=
		is_whole && !log->times.has_threads && log->times.latest <= LATEST_FLAT_TIME;
}

static struct contents contents_of(const struct survey *survey)
{
	const struct index *index = &survey->index;
	const struct tree *tree = &index->capture->tree;
	struct contents c = { .knows_data = true,
			      .knows_values = note_leaves_little(&index->note, NOTE_ARGUMENTS),
			      .has_aliases = note_says(&index->note, NOTE_NAMES),
			      .lacks_times = note_says(&index->note, NOTE_TIMING) };

	for (size_t i = 0; i < index_file_count(index); i++)
		if (index_entry(index, i)->type == ENTRY_FILE)
			add_file(survey, i, &c);
	for (size_t i = 0; i < index->capture->processes.len; i++)
		add_process(&index->processes[i], &c);
	vec_each(text, &tree->texts)
		amount_add(&c.classes[CLASS_CONTAINER], text->bytes.len);
	if (tree->type == TREE_PACKED && S_ISREG(tree->input_stat.st_mode))
		c.stored_bytes = (uint64_t)tree->input_stat.st_size;
	return c;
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
	tally->cut.ends_before_until = cut->has_until && index->capture->processes.len;
	for (size_t i = 0; i < index_file_count(index); i++) {
		const struct selected_file *selected = &input->selection.files[i];
		bool is_cut = selected->absence == ABSENCE_OTHER_PROCESS ||
			      selected->absence == ABSENCE_BEHIND_CUT;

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

void tally_result(const struct survey *staged, struct tally *tally)
{
	tally->after = contents_of(staged);
	tally->kept = survey_kept_bytes(staged);
}
