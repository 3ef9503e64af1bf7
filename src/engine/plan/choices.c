/* Lists what the policy gives up, for the report. */
#include "engine/plan/parts.h"
#include "engine/record_names.h"

static bool add_choice(struct planned_file *file, enum choice_type type, uint64_t offset,
		       uint64_t size, struct error *err)
{
	struct choice choice = { .type = type, .offset = offset, .size = size, .image = NO_IMAGE };

	return findings_at(&file->consequences, err) &&
	       findings_add_choice(file->consequences, choice, err);
}

static bool list_stored_file(const struct survey *survey, size_t i, struct planned_file *file,
			     struct error *err)
{
	static const enum choice_type of_absence[] = {
		[ABSENCE_BEHIND_CUT] = CHOICE_FILE_OF_RECORDS,
		[ABSENCE_UNUSED_FAT_BINARY] = CHOICE_FAT_BINARY,
		[ABSENCE_UNNAMED] = CHOICE_UNNAMED_FILE,
	};
	const struct selected_file *selected = &survey->selection.files[i];
	const struct buffer_facts *buffer = &survey->buffers[i];
	uint64_t size = index_entry(&survey->index, i)->size;

	if (selected->absence && !add_choice(file, of_absence[selected->absence], 0, size, err))
		return false;
	if (selected->absence && !selected->withheld)
		return true;
	if (buffer->needs_zeros || buffer->loses_bytes)
		return add_choice(file, CHOICE_INPUT, 0, size, err);
	return !buffer->goes ||
	       add_choice(file, selected->withheld ? CHOICE_DOWNLOAD : CHOICE_UNNAMED_BLOB, 0, size,
			  err);
}

/* Whether a hash is cleared while no file goes. A file that goes has a choice of its own. */
static bool loses_only_hash(const struct plan *plan, const struct reference *reference,
			    enum reference_fate fate)
{
	bool file_goes =
		reference->file != NO_FILE && plan->files[reference->file].fate == FILE_LEFT_OUT;

	return fate == REFERENCE_GETS_EMPTY ||
	       (fate == REFERENCE_CLEARED && reference->use == USE_EXPECTED && !file_goes);
}

static bool list_log(const struct plan *plan, size_t i, struct planned_file *file,
		     struct error *err)
{
	const struct log_index *log =
		&plan->index->processes[index_place(plan->index, i).process].log;
	uint64_t kept = log_length_before(log, log->events.piece_count);
	bool ok = !log->cut.drops_records ||
		  add_choice(file, CHOICE_RECORDS, kept, index_entry(plan->index, i)->size - kept,
			     err);

	if (ok && log->values.zeroed)
		ok = add_choice(file, CHOICE_ARGUMENTS, log->values.first_zeroed,
				log->values.zeroed, err);
	vec_each(lookup, &log->lookups) {
		bool is_idle = lookup_is_idle(log, lookup);

		if (ok && (is_idle || name_alias(plan->renaming, lookup->use, lookup->name).len))
			ok = add_choice(file,
					is_idle ? CHOICE_VARIABLE_NAME : CHOICE_NAME_IN_RECORD,
					lookup->offset, lookup->name.len, err);
	}
	for (size_t n = 0; ok && n < log->references.len; n++)
		if (loses_only_hash(plan, &log->references.at[n], file->reference_fates[n]))
			ok = add_choice(file, CHOICE_BUFFER_HASH, log->references.at[n].offset,
					HASH_SIZE, err);
	return ok;
}

/* One choice stands for a whole process, at the first of its entries. */
static bool list_in_process(const struct plan *plan, size_t i, struct findings **of_processes,
			    struct error *err)
{
	struct findings **choices = &of_processes[index_place(plan->index, i).process];

	if (!*choices) {
		if (!add_choice(&plan->files[i], CHOICE_PROCESS, 0, 0, err))
			return false;
		*choices = plan->files[i].consequences;
	}
	vec_each(choice, &(*choices)->choices)
		choice->size += index_entry(plan->index, i)->size;
	return true;
}

bool plan_choices(const struct survey *survey, struct plan *plan, struct error *err)
{
	struct findings **of_processes =
		alloc_array(plan->index->capture->processes.len, sizeof(struct findings *), err);
	bool ok = of_processes != NULL;

	for (size_t i = 0; ok && i < index_file_count(plan->index); i++) {
		enum role role = index_place(plan->index, i).role;

		if (survey->selection.files[i].absence == ABSENCE_OTHER_PROCESS)
			ok = list_in_process(plan, i, of_processes, err);
		else if (role == ROLE_STORED)
			ok = list_stored_file(survey, i, &plan->files[i], err);
		else if (role == ROLE_EVENTS)
			ok = list_log(plan, i, &plan->files[i], err);
		if (ok && plan->files[i].timeline && plan->files[i].fate == FILE_REWRITTEN)
			ok = add_choice(&plan->files[i], CHOICE_TIMING, 0, 0, err);
	}
	free(of_processes);
	return ok;
}
