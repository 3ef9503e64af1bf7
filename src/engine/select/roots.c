#include "engine/select/wants.h"

struct assigning {
	struct selection *selection;
	const struct defined_code *defined;
	const struct wants *wants;
	const struct process *process;
	const struct log_index *log;
	struct kernel_copies copies;
	struct error *err;
};

static bool add_root(struct assigning *a, size_t file, struct digest name)
{
	return vec_push(&a->selection->files[file].roots.names, a->err, name);
}

static void sort_roots(struct assigning *a)
{
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &a->process->stores[store])
			definitions_sort(&a->selection->files[stored->entry].roots);
}

static uint64_t loaded_at(const struct assigning *a, const struct stored *stored, enum store store)
{
	const struct field registration = { .type = FIELD_CODE_BLOB, .use = USE_FAT_BINARY };
	const struct reference *reference =
		index_reference(a->log, stored->hash, &registration, KEPT_NOTHING);

	if (store == STORE_CODE_OBJECTS)
		return 0;
	return reference ? 1 + reference->sequence : UINT64_MAX;
}

static bool may_have_state(struct likeness likeness)
{
	return !likeness.is_known || likeness.has_state;
}

/* Each copy of a kernel has its own variables. Where a file shares those with another kernel or
 * with the host, no other file's copy can stand in. */
static bool add_file(struct assigning *a, size_t file, uint64_t loaded)
{
	const struct defined_code *code = &a->defined[file];
	const struct defined_names own = a->selection->files[file].roots;
	size_t first = a->copies.len, with_state = 0;

	vec_each(name, &code->names.names) {
		const struct name_state *state = wants_state(a->wants, *name);
		struct kernel_copy copy = { .kernel = { *name, likeness_in(code, *name) },
					    .file = file,
					    .loaded_at = loaded,
					    .stays = definitions_has_digest(&own, *name) };

		if (state->is_wanted_kernel || state->is_used_variable || copy.stays)
			with_state += may_have_state(copy.kernel.likeness);
		if (state->is_wanted_kernel && !vec_push(&a->copies, a->err, copy))
			return false;
	}
	for (size_t i = first; i < a->copies.len; i++)
		a->copies.at[i].stays |=
			!selection_prunes(a->selection) ||
			(with_state > 1 && a->copies.at[i].kernel.likeness.has_state);
	vec_each(name, &code->names.names)
		if (wants_state(a->wants, *name)->is_used_variable && !add_root(a, file, *name))
			return false;
	return true;
}

static bool assign(struct assigning *a)
{
	vec_each(lookup, &a->log->lookups) {
		size_t own = process_find(a->process, STORE_CODE_OBJECTS, lookup->code);

		if (own != NO_FILE && !add_root(a, own, digest_of(lookup->name)))
			return false;
	}
	sort_roots(a);
	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &a->process->stores[store])
			if (selection_is_loaded(a->selection, stored->entry) &&
			    !add_file(a, stored->entry, loaded_at(a, stored, store)))
				return false;
	copies_choose(&a->copies);
	vec_each(copy, &a->copies)
		if (copy->stays && !add_root(a, copy->file, copy->kernel.name))
			return false;
	sort_roots(a);
	return true;
}

bool roots_assign(struct selection *selection, const struct defined_code *defined, size_t process,
		  const struct wants *wants, struct error *err)
{
	struct assigning a = { .selection = selection,
			       .defined = defined,
			       .wants = wants,
			       .process = &selection->index->capture->processes.at[process],
			       .log = &selection->index->processes[process].log,
			       .err = err };
	bool ok = assign(&a);

	free(a.copies.at);
	return ok;
}
