/* Whatever code went and whatever was renamed, replay must still find each kernel and variable that
 * it found in the original. A kernel that is not in the code object of its record may come from any
 * loaded image, so each of those must stay, or one that is the same. */
#include "base/workers.h"
#include "compare/claims.h"

#include <inttypes.h>

struct definition {
	size_t name; /* its number in struct side_definitions */
	size_t file;
	uint64_t image, kernel; /* as in struct defined_name */
};

struct scanned_file {
	const struct table *names;
	size_t file;
	VEC(struct definition) found;
};

/* Where one side defines the wanted names, as far as it has been read. */
struct side_definitions {
	struct session *s;
	const struct process_pair *process;
	const struct capture *side;
	struct table names;
	VEC(struct scanned_file) batch;
	VEC(struct definition) found; /* by name and file */
	bool has_all;                 /* all loaded code has been read */
};

static bool note_definition(void *context, struct defined_name defined, struct error *err)
{
	struct scanned_file *scanned = context;
	struct definition definition = { .name = table_find(scanned->names, defined.name),
					 .file = scanned->file,
					 .image = defined.image,
					 .kernel = defined.kernel };

	return definition.name == NOT_IN_TABLE || vec_push(&scanned->found, err, definition);
}

static bool scan_file(struct task task, struct error *err)
{
	struct side_definitions *d = task.context;
	struct scanned_file *scanned = &d->batch.at[task.index];
	struct definition_walk walk = { .each = note_definition, .context = scanned };

	if (d->side == d->s->old && rules_allow(&d->s->policy->rules, on_request(KIND_UNUSED)))
		walk.digested = &d->names;
	if (!walk_stored_file(d->s, session_checker(d->s, task.worker, d->process, err), d->side,
			      scanned->file, &walk))
		return false;
	/* --remove unreadable may leave this file out, and warns that replay may need it. */
	if (walk.is_damaged && rules_allow(&d->s->policy->rules, on_request(KIND_UNREADABLE)))
		scanned->found.len = 0;
	return true;
}

static int by_name(const void *a, const void *b)
{
	const struct definition *x = a, *y = b;

	return x->name != y->name ? order_of(x->name, y->name) : order_of(x->file, y->file);
}

static bool add_file(struct side_definitions *d, size_t file, struct error *err)
{
	return vec_push(&d->batch, err, (struct scanned_file){ .names = &d->names, .file = file });
}

static bool scan_batch(struct side_definitions *d, struct error *err)
{
	bool ok = workers_run(d->s->request->threads, d->batch.len, scan_file, NULL, d, err);

	vec_each(scanned, &d->batch) {
		vec_each(definition, &scanned->found)
			ok = ok && vec_push(&d->found, err, *definition);
		free(scanned->found.at);
		scanned->found.at = NULL;
	}
	d->batch.len = 0;
	vec_sort(&d->found, by_name);
	return ok;
}

/* Replay loads all of code_objects/, and the fat binaries that are registered. */
static bool scan_code_objects(struct side_definitions *d, struct error *err)
{
	const struct process *process = d->side == d->s->old ? d->process->old : d->process->new;

	vec_each(stored, &process->stores[STORE_CODE_OBJECTS])
		if (!add_file(d, stored->entry, err))
			return false;
	return scan_batch(d, err);
}

static bool scan_fat_binaries(struct side_definitions *d, struct error *err)
{
	bool is_old = d->side == d->s->old;

	if (d->has_all)
		return true;
	d->has_all = true;
	vec_each(stored, &d->process->old->stores[STORE_BLOBS]) {
		const struct file_links *links = &d->s->files[stored->entry];
		use_set uses = links->uses | (is_old ? links->uses_given_up : 0);
		size_t file = is_old ? stored->entry : links->code;
		bool is_registered = uses & USE_BIT(USE_FAT_BINARY) ||
				     (is_old && links->registered_at != UINT64_MAX);

		if (is_registered && file != NO_FILE && !add_file(d, file, err))
			return false;
	}
	return scan_batch(d, err);
}

static struct range definitions_of(const struct side_definitions *d, struct span name)
{
	struct definition key = { .name = table_find(&d->names, name) };
	struct range r = { .from = vec_first_from(&d->found, &key, by_name) };

	for (r.to = r.from; r.to < d->found.len && d->found.at[r.to].name == key.name;)
		r.to++;
	return r;
}

static struct range definitions_in(const struct side_definitions *d, struct span name, size_t file)
{
	struct definition key = { .name = table_find(&d->names, name), .file = file };
	struct range r = { .from = vec_first_from(&d->found, &key, by_name) };

	for (r.to = r.from; r.to < d->found.len && by_name(&d->found.at[r.to], &key) == 0;)
		r.to++;
	return r;
}

static size_t count_of(struct range r)
{
	return r.to - r.from;
}

/* One name on both sides. */
struct lookup_check {
	struct side_definitions *old, *new;
	const struct wanted_name *name;
};

static bool stays_in(struct lookup_check l, size_t old_file, size_t new_file)
{
	return count_of(definitions_in(l.new, l.name->new, new_file)) >=
	       count_of(definitions_in(l.old, l.name->old, old_file));
}

static size_t counterpart(struct lookup_check l, size_t old_file)
{
	return l.old->s->files[old_file].code;
}

static bool check_variable(struct lookup_check l, struct error *err)
{
	for (struct range r = definitions_of(l.old, l.name->old); r.from < r.to; r.from++) {
		size_t file = l.old->found.at[r.from].file;
		bool is_object = l.old->side->places[file].store == STORE_CODE_OBJECTS;

		if (is_object && counterpart(l, file) != NO_FILE &&
		    !stays_in(l, file, counterpart(l, file)))
			return fail(err, ST_CORRUPT, "a code object has lost its variable");
	}
	if (!count_of(definitions_of(l.new, l.name->new)) && !scan_fat_binaries(l.new, err))
		return false;
	if (count_of(definitions_of(l.new, l.name->new)))
		return true;
	if (!scan_fat_binaries(l.old, err))
		return false;
	return !count_of(definitions_of(l.old, l.name->old)) ||
	       fail(err, ST_CORRUPT, "no code defines its variable any more");
}

static uint64_t loaded_at(struct lookup_check l, size_t old_file)
{
	return l.old->side->places[old_file].store == STORE_CODE_OBJECTS
		       ? 0
		       : l.old->s->files[old_file].registered_at;
}

/* A code object that no record names has no counterpart if a scrub made it equal to another. */
static bool is_merged(struct lookup_check l, const struct definition *gone)
{
	if (counterpart(l, gone->file) != NO_FILE ||
	    l.old->side->places[gone->file].store != STORE_CODE_OBJECTS)
		return false;
	for (struct range r = definitions_of(l.new, l.name->new); r.from < r.to; r.from++)
		if (l.new->found.at[r.from].image == gone->image)
			return true;
	return false;
}

/* Whether the same kernel stays in a file that replay loads no later. */
static bool has_twin(struct lookup_check l, const struct definition *gone)
{
	for (struct range r = definitions_of(l.old, l.name->old); gone->kernel && r.from < r.to;
	     r.from++) {
		const struct definition *twin = &l.old->found.at[r.from];

		if (twin->kernel == gone->kernel &&
		    loaded_at(l, twin->file) <= loaded_at(l, gone->file) &&
		    stays_in(l, twin->file, counterpart(l, twin->file)))
			return true;
	}
	return false;
}

static bool check_kernel(struct lookup_check l, struct error *err)
{
	size_t old_file = process_find(l.old->process->old, STORE_CODE_OBJECTS, l.name->old_code);
	size_t new_file = process_find(l.old->process->new, STORE_CODE_OBJECTS, l.name->new_code);

	if (count_of(definitions_in(l.old, l.name->old, old_file)))
		return new_file == NO_FILE || stays_in(l, old_file, new_file) ||
		       fail(err, ST_CORRUPT, "its code object no longer has its kernel");
	if (!scan_fat_binaries(l.old, err) || !scan_fat_binaries(l.new, err))
		return false;
	for (struct range r = definitions_of(l.old, l.name->old); r.from < r.to; r.from++) {
		const struct definition *was = &l.old->found.at[r.from];

		if (!stays_in(l, was->file, counterpart(l, was->file)) && !has_twin(l, was) &&
		    !is_merged(l, was))
			return fail(err, ST_CORRUPT, "code that has its kernel is gone");
	}
	return true;
}

static bool check_names(struct side_definitions *old, struct side_definitions *new,
			struct error *err)
{
	const struct process_pair *process = old->process;

	vec_each(piece, &process->pieces)
		vec_each(name, &piece->names)
			if (!table_insert(&old->names, name->old, err) ||
			    !table_insert(&new->names, name->new, err))
				return false;
	if (!old->names.keys.len)
		return true;
	if (!scan_code_objects(old, err) || !scan_code_objects(new, err))
		return false;
	vec_each(piece, &process->pieces) {
		vec_each(name, &piece->names) {
			if ((name->is_variable ? check_variable : check_kernel)(
				    (struct lookup_check){ old, new, name }, err))
				continue;
			if (err->status == ST_CORRUPT)
				error_prefix(err, "record %" PRIu64, name->sequence);
			if (!note_log_difference(old->s, old->s->result, process, err))
				return false;
		}
	}
	return true;
}

static void definitions_free(struct side_definitions *d)
{
	table_free(&d->names);
	free(d->batch.at);
	free(d->found.at);
}

bool lookups_may_change(const struct session *s)
{
	return s->request->map || s->policy->cut.has_until || s->policy->cut.events.len ||
	       rules_allow(&s->policy->rules, on_request(KIND_UNUSED));
}

bool check_lookups(struct session *s, struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < s->old->processes.len; i++) {
		struct side_definitions old = { .s = s,
						.process = &s->processes[i],
						.side = s->old };
		struct side_definitions new = { .s = s,
						.process = &s->processes[i],
						.side = s->new };

		ok = s->processes[i].is_skipped || check_names(&old, &new, err);
		definitions_free(&old);
		definitions_free(&new);
	}
	return ok;
}
