#include "engine/select/needs.h"

struct name_state {
	bool is_defined;         /* in any code that was read */
	bool is_in_named_object; /* in a code object that a launch or a module load names */
	bool is_wanted_kernel, is_wanted_variable;
};

/* The names that one process looks up. */
struct wants {
	struct table digests;
	struct name_state *names; /* numbered as those, with one more for all other names */
	bool any;
	bool lacks_a_kernel; /* one has no code object, and nothing was found to define it */
};

static bool has_candidates(const struct selection *selection, size_t process)
{
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &selection->index->capture->processes.at[process].stores[store])
			if (selection->files[stored->entry].is_candidate)
				return true;
	return false;
}

bool needs_definitions(const struct selection *selection, size_t process)
{
	return selection->index->processes[process].log.lookups.len &&
	       has_candidates(selection, process);
}

static struct name_state *state_of(const struct wants *wants, struct digest name)
{
	return &wants->names[min_size(table_find(&wants->digests, SPAN_OF_OBJECT(name)),
				      wants->digests.keys.len)];
}

static void note_definitions(const struct selection *selection, const struct defined_names *defined,
			     const struct process *process, struct wants *wants)
{
	for (enum store store = 0; store < STORE_COUNT; store++) {
		vec_each(stored, &process->stores[store]) {
			bool is_named_object = store == STORE_CODE_OBJECTS &&
					       selection->files[stored->entry].uses &
						       (USES_OF_KERNELS | USE_BIT(USE_MODULE));

			if (!selection_is_loaded(selection, stored->entry))
				continue;
			vec_each(name, &defined[stored->entry].names) {
				struct name_state *state = state_of(wants, *name);

				state->is_defined = true;
				state->is_in_named_object |= is_named_object;
			}
		}
	}
}

/* A kernel that its own code object lacks is taken from any module, in no set order, so all that
 * define it are wanted. */
static bool list_wants(const struct selection *selection, const struct defined_names *defined,
		       size_t number, struct wants *wants, struct error *err)
{
	const struct process *process = &selection->index->capture->processes.at[number];
	const struct log_index *log = &selection->index->processes[number].log;

	vec_each(lookup, &log->lookups) {
		struct digest name = digest_of(lookup->name);

		if (!table_insert(&wants->digests, SPAN_OF_OBJECT(name), err))
			return false;
	}
	wants->names = alloc_array(wants->digests.keys.len + 1, sizeof *wants->names, err);
	if (!wants->names)
		return false;
	note_definitions(selection, defined, process, wants);
	vec_each(lookup, &log->lookups) {
		size_t own = process_find(process, STORE_CODE_OBJECTS, lookup->code);
		struct name_state *state = state_of(wants, digest_of(lookup->name));

		if (lookup->use == USE_VARIABLE) {
			state->is_wanted_variable = !state->is_in_named_object;
		} else if (own == NO_FILE || !definitions_has(&defined[own], lookup->name)) {
			state->is_wanted_kernel = true;
			wants->lacks_a_kernel |= own == NO_FILE && !state->is_defined;
		}
		wants->any |= state->is_wanted_kernel || state->is_wanted_variable;
	}
	return true;
}

static void wants_free(struct wants *wants)
{
	table_free(&wants->digests);
	free(wants->names);
}

bool needs_candidates(const struct selection *selection, const struct defined_names *defined,
		      size_t process, bool *needs_ret, struct error *err)
{
	struct wants wants = { 0 };
	bool ok = !needs_definitions(selection, process) ||
		  list_wants(selection, defined, process, &wants, err);

	*needs_ret = wants.any;
	wants_free(&wants);
	return ok;
}

/* A reason to keep all candidates of the process. */
static enum doubt doubt_of_log(const struct log_index *log, const struct wants *wants)
{
	if (log->unknown_calls.len || (log->tail_stays && log->events.tail == TAIL_CORRUPT))
		return DOUBT_UNKNOWN_RECORDS;
	return wants->lacks_a_kernel ? DOUBT_KERNEL_NOT_FOUND : DOUBT_NONE;
}

static void settle_candidate(const struct wants *wants, const struct defined_names *defined,
			     enum doubt of_log, struct selected_file *file)
{
	enum doubt doubt = wants->any && defined->is_unreadable ? DOUBT_UNREADABLE : DOUBT_NONE;
	bool is_needed = false;

	vec_each(name, &defined->names) {
		const struct name_state *state = state_of(wants, *name);

		is_needed |= state->is_wanted_kernel;
		if (state->is_wanted_variable)
			doubt = DOUBT_VARIABLE;
	}
	/* A doubt about the whole log does not keep a file that only dropped records named. */
	if (of_log && file->absence != ABSENCE_BEHIND_CUT)
		doubt = of_log;
	if (is_needed || doubt)
		file->absence = ABSENCE_NONE;
	file->doubt = is_needed ? DOUBT_NONE : (uint8_t)doubt;
	file->is_candidate = false;
}

static bool settle_process(struct selection *selection, const struct defined_names *defined,
			   size_t number, struct error *err)
{
	const struct index *index = selection->index;
	struct wants wants = { 0 };
	bool ok = list_wants(selection, defined, number, &wants, err);
	enum doubt doubt = doubt_of_log(&index->processes[number].log, &wants);

	for (enum store store = 0; ok && store < STORE_COUNT; store++)
		vec_each(stored, &index->capture->processes.at[number].stores[store])
			if (selection->files[stored->entry].is_candidate)
				settle_candidate(&wants, &defined[stored->entry], doubt,
						 &selection->files[stored->entry]);
	wants_free(&wants);
	return ok;
}

bool selection_settle(struct selection *selection, const struct defined_names *defined,
		      struct error *err)
{
	for (size_t i = 0; i < selection->index->capture->processes.len; i++)
		if (has_candidates(selection, i) && !settle_process(selection, defined, i, err))
			return false;
	for (size_t i = 0; i < index_file_count(selection->index); i++)
		if (selection->files[i].absence)
			selection->files[i].uses = 0;
	return true;
}
