/* Which code stays, and what each name's alias is, depend on the symbols of all code files. So
 * those are read first, each file once for both questions. */
#include "engine/code_queue.h"
#include "engine/select/needs.h"
#include "engine/select/targets.h"
#include "engine/survey/steps.h"

struct file_symbols {
	const struct file_symbols *first; /* of the equal files, or NULL while it is unread */
	struct names *names;              /* of a first one, if names are learned */
};

struct symbol_reading {
	struct selection *selection;
	struct resources resources;
	bool learns_names;
	/* One of each for each of the tree's entries. Equal files share the first one's memory. */
	struct defined_code *defined;
	struct file_symbols *files;
	struct table sought; /* kernels that replay is known to find by name */
	struct code_queue queue;
};

struct symbol_walk {
	const struct limits *limits;
	const struct strings *gpus;
	const struct table *sought;
	VEC(struct span) met; /* those of them that the image at hand has */
	struct defined_code *defined;
	struct names *names;
	struct error *err;
};

static bool learn_part(void *context, const struct code_part *part)
{
	struct symbol_walk *w = context;

	return !w->names || names_learn_part(w->names, part, w->limits, w->err);
}

static bool take_symbol(void *context, enum symbol_type type, struct span name)
{
	struct symbol_walk *w = context;

	if (type == SYMBOL_KERNEL && table_has(w->sought, name) && !vec_push(&w->met, w->err, name))
		return false;
	return definitions_add(&w->defined->names, name, type == SYMBOL_VARIABLE, w->err);
}

static bool leave_part(void *context, const struct code_part *part)
{
	struct symbol_walk *w = context;
	struct linked_image image = { 0 };
	struct likeness likeness;
	bool ok = !w->met.len || linked_image_read(part, w->limits, &image, w->err);

	w->defined->names.is_unreadable |= part->format == CODE_UNKNOWN;
	vec_each(name, &w->met)
		ok = ok && likeness_of(&image, *name, &likeness, w->err) &&
		     likeness_add(w->defined, *name, likeness, w->err);
	w->met.len = 0;
	linked_image_free(&image);
	return ok;
}

static bool wants_entry(void *context, struct span id)
{
	const struct symbol_walk *w = context;

	return !w->gpus || target_fits(id, w->gpus);
}

static bool read_file(struct code_turn *turn, struct error *err)
{
	struct symbol_reading *r = turn->context;
	size_t number = turn->first->file;
	struct file_symbols *file = &r->files[number];

	if (r->learns_names && !file->names &&
	    !(file->names = alloc_array(1, sizeof *file->names, err)))
		return false;

	struct symbol_walk w = { .limits = &r->selection->policy->rules.limits,
				 .gpus = selection_gpus(r->selection, number),
				 .sought = &r->sought,
				 .defined = &r->defined[number],
				 .names = file->names,
				 .err = err };
	struct code_visitor visitor = { .prepare = learn_part,
					.symbol = take_symbol,
					.leave = leave_part,
					.wants_entry = wants_entry,
					.context = &w };

	w.defined->likenesses.len = 0; /* a turn may be repeated */

	bool ok = code_walk(buf_span(turn->bytes), &visitor, w.limits, &turn->scratch->walk, err);
	free(w.met.at);
	definitions_sort(&w.defined->names);
	likenesses_settle(w.defined);
	for (const struct queued_code *equal = turn->first; equal; equal = equal->next_equal) {
		r->files[equal->file].first = file;
		r->defined[equal->file] = *w.defined;
	}
	return ok;
}

static bool ask_for(struct symbol_reading *r, size_t file, struct error *err)
{
	struct queued_code code = { .file = file,
				    .may_be_data = selection_may_be_data(r->selection, file) };

	code.class = gpus_class(selection_gpus(r->selection, file)) << 1 | code.may_be_data;
	return r->files[file].first || vec_push(&r->queue, err, code);
}

static bool ask_for_loaded(struct symbol_reading *r, size_t process, bool candidates,
			   struct error *err)
{
	const struct selection *selection = r->selection;

	for (enum store store = 0; store < STORE_COUNT; store++)
		vec_each(stored, &selection->index->capture->processes.at[process].stores[store])
			if (selection_is_loaded(selection, stored->entry) &&
			    selection->files[stored->entry].is_candidate == candidates &&
			    !ask_for(r, stored->entry, err))
				return false;
	return true;
}

static bool read_asked(struct symbol_reading *r, struct error *err)
{
	struct code_work work = { .tree = &r->selection->index->capture->tree,
				  .limits = &r->selection->policy->rules.limits,
				  .resources = r->resources,
				  .phase = "reading symbols",
				  .each = read_file,
				  .context = r };
	bool ok = code_queue_run(&r->queue, &work, err);

	r->queue.len = 0;
	return ok;
}

/* A kernel is sought if it has no code object, or one that was read and lacks it. */
static bool list_sought(struct symbol_reading *r, struct error *err)
{
	const struct index *index = r->selection->index;

	for (size_t i = 0; selection_prunes(r->selection) && i < index->capture->processes.len;
	     i++) {
		vec_each(lookup, &index->processes[i].log.lookups) {
			size_t own = process_find(&index->capture->processes.at[i],
						  STORE_CODE_OBJECTS, lookup->code);
			bool is_sought = own == NO_FILE ||
					 (r->files[own].first &&
					  !definitions_has(&r->defined[own].names, lookup->name));

			if (lookup->use != USE_VARIABLE && is_sought &&
			    !table_insert(&r->sought, lookup->name, err))
				return false;
		}
	}
	return true;
}

/* Most launches have their own code object, so the candidates need not even be read. */
static bool select_candidates(struct symbol_reading *r, struct error *err)
{
	size_t count = r->selection->index->capture->processes.len;
	bool ok = true, needed;

	for (size_t i = 0; ok && i < count; i++)
		ok = !needs_definitions(r->selection, i) || ask_for_loaded(r, i, false, err);
	ok = ok && list_sought(r, err) && read_asked(r, err) && list_sought(r, err);
	for (size_t i = 0; ok && i < count; i++)
		ok = needs_candidates(r->selection, r->defined, i, &needed, err) &&
		     (!needed || ask_for_loaded(r, i, true, err));
	return ok && read_asked(r, err) && selection_settle(r->selection, r->defined, err);
}

/* Each file's names are learned once, and then freed. */
static bool teach_file(struct symbol_reading *r, size_t number, struct renaming *renaming,
		       struct error *err)
{
	struct file_symbols *file = &r->files[r->files[number].first - r->files];
	bool ok = !file->names || renaming_learn_code(renaming, file->names,
						      r->defined[number].names.is_unreadable, err);

	names_delete(file->names);
	file->names = NULL;
	return ok;
}

static bool teach_names(struct symbol_reading *r, struct renaming *renaming, struct error *err)
{
	const struct index *index = r->selection->index;
	bool ok = true;

	for (size_t i = 0; ok && i < index_file_count(index); i++)
		ok = !selection_may_be_code(r->selection, i) || ask_for(r, i, err);
	ok = ok && read_asked(r, err);
	for (size_t i = 0; ok && i < index_file_count(index); i++)
		if (r->files[i].first && selection_may_be_code(r->selection, i))
			ok = teach_file(r, i, renaming, err);
	for (size_t i = 0; i < index->capture->processes.len; i++)
		vec_each(lookup, &index->processes[i].log.lookups)
			if (ok && !lookup_is_idle(&index->processes[i].log, lookup))
				ok = renaming_learn_record(renaming, lookup->name,
							   lookup->use != USE_VARIABLE, err);
	return ok;
}

bool settle_by_symbols(struct selection *selection, struct renaming *renaming,
		       struct resources resources, struct error *err)
{
	size_t count = index_file_count(selection->index);
	struct symbol_reading r = { .selection = selection,
				    .resources = resources,
				    .learns_names = renaming_is_learning(renaming) };
	bool ok = (r.defined = alloc_array(count, sizeof *r.defined, err)) &&
		  (r.files = alloc_array(count, sizeof *r.files, err)) &&
		  select_candidates(&r, err) && (!r.learns_names || teach_names(&r, renaming, err));

	for (size_t i = 0; r.files && i < count; i++) {
		if (r.files[i].first == &r.files[i]) {
			free(r.defined[i].names.names.at);
			free(r.defined[i].likenesses.at);
		}
		names_delete(r.files[i].names);
	}
	table_free(&r.sought);
	free(r.defined);
	free(r.files);
	free(r.queue.at);
	return ok && (!renaming || renaming_settle(renaming, err));
}
