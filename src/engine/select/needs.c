#include "engine/select/needs.h"

#include "engine/select/wants.h"

static bool has_candidates(const struct selection *selection, size_t process)
{
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &selection->index->capture->processes.at[process].stores[store])
			if (selection->files[stored->entry].is_candidate)
				return true;
	return false;
}

static bool has_a_choice(const struct selection *selection, size_t process)
{
	return selection_prunes(selection) ? !selection->index->processes[process].goes
					   : has_candidates(selection, process);
}

bool needs_definitions(const struct selection *selection, size_t process)
{
	return selection->index->processes[process].log.lookups.len &&
	       has_a_choice(selection, process);
}

bool needs_candidates(const struct selection *selection, const struct defined_code *defined,
		      size_t process, bool *needs_ret, struct error *err)
{
	struct wants wants = { 0 };
	bool ok = !needs_definitions(selection, process) ||
		  wants_list(selection, defined, process, &wants, err);

	*needs_ret = wants.any;
	wants_free(&wants);
	return ok;
}

/* A reason to keep all code of the process. */
static enum doubt doubt_of_log(const struct log_index *log, const struct wants *wants)
{
	if (log_has_unknown_records(log))
		return DOUBT_UNKNOWN_RECORDS;
	return wants->lacks_a_kernel ? DOUBT_KERNEL_NOT_FOUND : DOUBT_NONE;
}

static void settle_candidate(const struct wants *wants, const struct defined_names *defined,
			     enum doubt of_log, struct selected_file *file)
{
	enum doubt doubt = wants->any && defined->is_unreadable ? DOUBT_UNREADABLE : DOUBT_NONE;
	bool is_needed = false;

	vec_each(name, &file->roots.names) {
		const struct name_state *state = wants_state(wants, *name);

		is_needed |= state->is_wanted_kernel || state->is_wanted_variable;
	}
	/* A doubt about the whole log does not keep a file that only dropped records named. */
	if (of_log && file->absence != ABSENCE_BEHIND_CUT)
		doubt = of_log;
	if (is_needed || doubt)
		file->absence = ABSENCE_NONE;
	file->doubt = is_needed ? DOUBT_NONE : (uint8_t)doubt;
	file->is_candidate = false;
}

/* Why a file of code that stays must stay whole. */
static enum doubt doubt_of_file(const struct wants *wants, enum doubt of_log,
				const struct selected_file *file)
{
	if (file->uses & ~USES_OF_LOADER)
		return file->uses & USE_BIT(USE_LINK_INPUT) ? DOUBT_LINKER_INPUT : DOUBT_OTHER_USE;
	if (of_log || file->doubt)
		return of_log ? of_log : file->doubt;
	vec_each(name, &file->roots.names)
		if (!wants_state(wants, *name)->is_defined)
			return DOUBT_KERNEL_NOT_FOUND;
	return DOUBT_NONE;
}

static void settle_file(struct selection *selection, const struct wants *wants,
			const struct defined_names *defined, enum doubt of_log, size_t number)
{
	struct selected_file *file = &selection->files[number];
	bool is_code = selection_is_loaded(selection, number) || file->uses & USES_OF_CODE;

	if (file->is_candidate)
		settle_candidate(wants, defined, of_log, file);
	if (file->absence || !is_code || !selection_prunes(selection))
		return;
	file->doubt = (uint8_t)doubt_of_file(wants, of_log, file);
	file->is_trimmed = !file->doubt;
}

static bool settle_process(struct selection *selection, const struct defined_code *defined,
			   size_t number, struct error *err)
{
	const struct index *index = selection->index;
	struct wants wants = { 0 };
	bool ok = wants_list(selection, defined, number, &wants, err) &&
		  roots_assign(selection, defined, number, &wants, err);
	enum doubt doubt = doubt_of_log(&index->processes[number].log, &wants);

	for (enum store store = 0; ok && store < STORE_COUNT; store++)
		vec_each(stored, &index->capture->processes.at[number].stores[store])
			settle_file(selection, &wants, &defined[stored->entry].names, doubt,
				    stored->entry);
	wants_free(&wants);
	return ok;
}

bool selection_settle(struct selection *selection, const struct defined_code *defined,
		      struct error *err)
{
	for (size_t i = 0; i < selection->index->capture->processes.len; i++)
		if (has_a_choice(selection, i) && !settle_process(selection, defined, i, err))
			return false;
	for (size_t i = 0; i < index_file_count(selection->index); i++)
		if (selection->files[i].absence)
			selection->files[i].uses = 0;
	return true;
}
