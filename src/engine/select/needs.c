#include "engine/select/needs.h"

#include "engine/select/definitions.h"

/* What is known of one name in one process. */
struct name_state {
	bool is_defined;         /* in any code that was read */
	bool is_in_named_object; /* in a code object that a launch or a module load names */
	bool is_wanted_kernel, is_wanted_variable;
};

struct search {
	const struct selection *draft;
	struct definitions definitions;
	struct need *needs;
	struct name_state *names; /* for the process at hand */
};

/* Every file in code_objects/ is loaded, and a blob if it is registered. */
static bool is_loaded(const struct search *s, size_t file)
{
	return index_place(s->draft->index, file).store == STORE_CODE_OBJECTS ||
	       s->draft->files[file].uses & USE_BIT(USE_FAT_BINARY);
}

static bool may_go(const struct search *s, size_t file)
{
	enum absence absence = s->draft->files[file].absence;

	return absence && absence != ABSENCE_OTHER_PROCESS;
}

static bool is_candidate(const struct search *s, size_t file)
{
	return may_go(s, file) && is_loaded(s, file);
}

static bool is_loaded_anyway(const struct search *s, size_t file)
{
	return !s->draft->files[file].absence && is_loaded(s, file);
}

static bool has_files(const struct search *s, const struct process *process,
		      bool (*is_such)(const struct search *, size_t))
{
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &process->stores[store])
			if (is_such(s, stored->entry))
				return true;
	return false;
}

static bool ask_for(struct search *s, const struct process *process,
		    bool (*is_such)(const struct search *, size_t), struct error *err)
{
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &process->stores[store])
			if (is_such(s, stored->entry) &&
			    !definitions_ask(&s->definitions, stored->entry, err))
				return false;
	return true;
}

static void note_definitions(const struct search *s, const struct process *process)
{
	memset(s->names, 0, s->definitions.names.keys.len * sizeof *s->names);
	for (enum store store = 0; store < STORE_COUNT; store++) {
		vec_each(stored, &process->stores[store]) {
			bool is_named_object = store == STORE_CODE_OBJECTS &&
					       s->draft->files[stored->entry].uses &
						       (USES_OF_KERNELS | USE_BIT(USE_MODULE));

			vec_each(name, &definitions_of(&s->definitions, stored->entry)->names) {
				s->names[*name].is_defined = true;
				s->names[*name].is_in_named_object |= is_named_object;
			}
		}
	}
}

struct wants {
	bool any;
	bool lacks_a_kernel; /* one has no code object, and nothing was found to define it */
};

/* Fills s->names. A kernel that its own code object lacks is taken from any module, in no set
 * order, so all that define it are wanted. */
static struct wants list_wants(const struct search *s, size_t number)
{
	const struct process *process = &s->draft->index->capture->processes.at[number];
	struct wants wants = { 0 };

	note_definitions(s, process);
	vec_each(lookup, &s->draft->index->processes[number].log.lookups) {
		size_t name = table_find(&s->definitions.names, lookup->name);
		size_t own = process_find(process, STORE_CODE_OBJECTS, lookup->code);
		struct name_state *state = &s->names[name];

		if (lookup->use == USE_VARIABLE) {
			state->is_wanted_variable = !state->is_in_named_object;
		} else if (own == NO_FILE || !definitions_has(&s->definitions, own, name)) {
			state->is_wanted_kernel = true;
			wants.lacks_a_kernel |= own == NO_FILE && !state->is_defined;
		}
		wants.any |= state->is_wanted_kernel || state->is_wanted_variable;
	}
	return wants;
}

static struct need need_of(const struct search *s, size_t file)
{
	const struct defined *defined = definitions_of(&s->definitions, file);
	struct need need = { .doubt = defined->is_unreadable ? DOUBT_UNREADABLE : DOUBT_NONE };

	vec_each(name, &defined->names) {
		need.is_certain |= s->names[*name].is_wanted_kernel;
		if (s->names[*name].is_wanted_variable)
			need.doubt = DOUBT_VARIABLE;
	}
	return need;
}

static bool has_unknown_records(const struct log_index *log)
{
	return log->unknown_calls.len || (log->tail_stays && log->events.tail == TAIL_CORRUPT);
}

static void settle_process(const struct search *s, size_t number)
{
	const struct process *process = &s->draft->index->capture->processes.at[number];
	struct wants wants = list_wants(s, number);
	enum doubt doubt = DOUBT_NONE;

	if (has_unknown_records(&s->draft->index->processes[number].log))
		doubt = DOUBT_UNKNOWN_RECORDS;
	else if (wants.lacks_a_kernel)
		doubt = DOUBT_KERNEL_NOT_FOUND;
	for (enum store store = 0; store < STORE_COUNT; store++) {
		vec_each(stored, &process->stores[store]) {
			struct need *need = &s->needs[stored->entry];

			if (!is_candidate(s, stored->entry))
				continue;
			if (wants.any)
				*need = need_of(s, stored->entry);
			/* What only dropped records named is not kept on so weak a ground. */
			if (doubt && s->draft->files[stored->entry].absence != ABSENCE_BEHIND_CUT)
				need->doubt = doubt;
		}
	}
}

/* Most launches have their own code object, so the fat binaries need not even be read. */
static bool read_names(struct search *s, struct resources resources, struct error *err)
{
	const struct index *index = s->draft->index;
	const struct process *processes = index->capture->processes.at;
	size_t count = index->capture->processes.len, name;

	for (size_t i = 0; i < count; i++) {
		if (!has_files(s, &processes[i], is_candidate))
			continue;
		vec_each(lookup, &index->processes[i].log.lookups)
			if (!table_add(&s->definitions.names, lookup->name, &name, err))
				return false;
		if (index->processes[i].log.lookups.len &&
		    !ask_for(s, &processes[i], is_loaded_anyway, err))
			return false;
	}
	if (!(s->names = alloc_array(s->definitions.names.keys.len, sizeof *s->names, err)) ||
	    !definitions_read(&s->definitions, resources, err))
		return false;
	for (size_t i = 0; i < count; i++)
		if (has_files(s, &processes[i], is_candidate) && list_wants(s, i).any &&
		    !ask_for(s, &processes[i], is_candidate, err))
			return false;
	return definitions_read(&s->definitions, resources, err);
}

bool needs_find(const struct selection *draft, struct resources resources, struct need **needs_ret,
		struct error *err)
{
	const struct capture *capture = draft->index->capture;
	struct search s = { .draft = draft };

	*needs_ret = s.needs = alloc_array(index_file_count(draft->index), sizeof *s.needs, err);

	bool ok = s.needs && definitions_start(&s.definitions, draft, err) &&
		  read_names(&s, resources, err);
	for (size_t i = 0; ok && i < capture->processes.len; i++)
		if (has_files(&s, &capture->processes.at[i], is_candidate))
			settle_process(&s, i);
	definitions_free(&s.definitions);
	free(s.names);
	return ok;
}
