#include "engine/select/wants.h"

struct name_state *wants_state(const struct wants *wants, struct digest name)
{
	return &wants->names[min_size(table_find(&wants->digests, SPAN_OF_OBJECT(name)),
				      wants->digests.keys.len)];
}

static void note_definitions(const struct selection *selection, const struct defined_code *defined,
			     const struct process *process, struct wants *wants)
{
	for (enum store store = 0; store < STORE_COUNT; store++) {
		vec_each(stored, &process->stores[store]) {
			bool is_named_object = store == STORE_CODE_OBJECTS &&
					       selection->files[stored->entry].uses &
						       (USES_OF_KERNELS | USE_BIT(USE_MODULE));

			if (!selection_is_loaded(selection, stored->entry))
				continue;
			vec_each(name, &defined[stored->entry].names.names) {
				struct name_state *state = wants_state(wants, *name);

				state->is_defined = true;
				state->is_in_named_object |= is_named_object;
			}
		}
	}
}

/* A kernel that its own code object lacks is taken from any module, in no set order, so all that
 * define it are wanted, but for those that roots_assign finds to be the same. */
bool wants_list(const struct selection *selection, const struct defined_code *defined,
		size_t process, struct wants *wants, struct error *err)
{
	const struct process *stores = &selection->index->capture->processes.at[process];
	const struct log_index *log = &selection->index->processes[process].log;

	vec_each(lookup, &log->lookups) {
		struct digest name = digest_of(lookup->name);

		if (!table_insert(&wants->digests, SPAN_OF_OBJECT(name), err))
			return false;
	}
	wants->names = alloc_array(wants->digests.keys.len + 1, sizeof *wants->names, err);
	if (!wants->names)
		return false;
	note_definitions(selection, defined, stores, wants);
	vec_each(lookup, &log->lookups) {
		size_t own = process_find(stores, STORE_CODE_OBJECTS, lookup->code);
		struct name_state *state = wants_state(wants, digest_of(lookup->name));

		if (lookup_is_idle(log, lookup))
			continue;
		if (lookup->use == USE_VARIABLE) {
			state->is_used_variable = true;
			state->is_wanted_variable = !state->is_in_named_object;
		} else if (own == NO_FILE || !definitions_has(&defined[own].names, lookup->name)) {
			state->is_wanted_kernel = true;
			wants->lacks_a_kernel |= own == NO_FILE && !state->is_defined;
		}
		wants->any |= state->is_wanted_kernel || state->is_wanted_variable;
	}
	return true;
}

void wants_free(struct wants *wants)
{
	table_free(&wants->digests);
	free(wants->names);
}
