/* Whatever code went and whatever was renamed, replay must still find each kernel and variable that
 * it found in the original. A kernel that is not in the code object of its record may come from any
 * loaded image, so each of those must stay. */
#include "base/workers.h"
#include "compare/claims.h"

#include <inttypes.h>

struct definition {
	size_t name; /* its number in struct definitions */
	size_t file;
	uint64_t image;
};

struct scanned_file {
	const struct table *names;
	size_t file;
	VEC(struct definition) found;
};

/* Where one side defines the wanted names, as far as it has been read. */
struct definitions {
	struct session *s;
	const struct process_pair *process;
	const struct capture *side;
	struct table names;
	VEC(struct scanned_file) batch;
	VEC(struct definition) found; /* by name */
	bool has_all;                 /* all loaded code has been read */
};

static bool note_definition(void *context, struct span name, uint64_t image, struct error *err)
{
	struct scanned_file *scanned = context;
	struct definition definition = { .name = table_find(scanned->names, name),
					 .file = scanned->file,
					 .image = image };

	return definition.name == NOT_IN_TABLE || vec_push(&scanned->found, err, definition);
}

static bool scan_file(struct task task, struct error *err)
{
	struct definitions *d = task.context;
	struct scanned_file *scanned = &d->batch.at[task.index];
	struct image_walk walk = { .each = note_definition, .context = scanned };

	if (!walk_stored_file(d->s, session_checker(d->s, task.worker, d->process, err), d->side,
			      scanned->file, &walk))
		return false;
	/* The user was warned that replay may need it. */
	if (walk.is_damaged && rules_allow(&d->s->policy->rules, on_request(KIND_UNREADABLE)))
		scanned->found.len = 0;
	return true;
}

static int by_name(const void *a, const void *b)
{
	return order_of(((const struct definition *)a)->name, ((const struct definition *)b)->name);
}

static bool add_file(struct definitions *d, size_t file, struct error *err)
{
	return vec_push(&d->batch, err, (struct scanned_file){ .names = &d->names, .file = file });
}

static bool scan_batch(struct definitions *d, struct error *err)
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
static bool scan_code_objects(struct definitions *d, struct error *err)
{
	const struct process *process = d->side == d->s->old ? d->process->old : d->process->new;

	vec_each(stored, &process->stores[STORE_CODE_OBJECTS])
		if (!add_file(d, stored->entry, err))
			return false;
	return scan_batch(d, err);
}

static bool scan_fat_binaries(struct definitions *d, struct error *err)
{
	bool is_old = d->side == d->s->old;

	if (d->has_all)
		return true;
	d->has_all = true;
	vec_each(stored, &d->process->old->stores[STORE_BLOBS]) {
		const struct file_links *links = &d->s->files[stored->entry];
		use_set uses = links->uses | (is_old ? links->uses_given_up : 0);
		size_t file = is_old ? stored->entry : links->code;

		if (uses & USE_BIT(USE_FAT_BINARY) && file != NO_FILE && !add_file(d, file, err))
			return false;
	}
	return scan_batch(d, err);
}

static struct range definitions_of(const struct definitions *d, struct span name)
{
	struct definition key = { .name = table_find(&d->names, name) };
	struct range r = { .from = vec_first_from(&d->found, &key, by_name) };

	for (r.to = r.from; r.to < d->found.len && d->found.at[r.to].name == key.name;)
		r.to++;
	return r;
}

static bool is_defined_in_file(const struct definitions *d, struct span name, size_t file)
{
	struct range r = definitions_of(d, name);

	while (r.from < r.to && d->found.at[r.from].file != file)
		r.from++;
	return r.from < r.to;
}

static bool is_defined_in_image(const struct definitions *d, struct span name, uint64_t image)
{
	struct range r = definitions_of(d, name);

	while (r.from < r.to && d->found.at[r.from].image != image)
		r.from++;
	return r.from < r.to;
}

static bool is_defined(const struct definitions *d, struct span name)
{
	struct range r = definitions_of(d, name);

	return r.from < r.to;
}

static bool check_variable(struct definitions *old, struct definitions *new,
			   const struct wanted_name *name, struct error *err)
{
	if (!is_defined(new, name->new) && !scan_fat_binaries(new, err))
		return false;
	if (is_defined(new, name->new))
		return true;
	if (!scan_fat_binaries(old, err))
		return false;
	return !is_defined(old, name->old) ||
	       fail(err, ST_CORRUPT, "no code defines its variable any more");
}

static bool check_kernel(struct definitions *old, struct definitions *new,
			 const struct wanted_name *name, struct error *err)
{
	size_t old_file = process_find(old->process->old, STORE_CODE_OBJECTS, name->old_code);
	size_t new_file = process_find(old->process->new, STORE_CODE_OBJECTS, name->new_code);

	if (is_defined_in_file(old, name->old, old_file))
		return new_file == NO_FILE || is_defined_in_file(new, name->new, new_file) ||
		       fail(err, ST_CORRUPT, "its code object no longer has its kernel");
	if (!scan_fat_binaries(old, err) || !scan_fat_binaries(new, err))
		return false;
	for (struct range r = definitions_of(old, name->old); r.from < r.to; r.from++)
		if (!is_defined_in_image(new, name->new, old->found.at[r.from].image))
			return fail(err, ST_CORRUPT, "code that has its kernel is gone");
	return true;
}

static bool check_names(struct definitions *old, struct definitions *new, struct error *err)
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
			if ((name->is_variable ? check_variable : check_kernel)(old, new, name,
										err))
				continue;
			if (err->status == ST_CORRUPT)
				error_prefix(err, "record %" PRIu64, name->sequence);
			if (!note_log_difference(old->s, old->s->result, process, err))
				return false;
		}
	}
	return true;
}

static void definitions_free(struct definitions *d)
{
	table_free(&d->names);
	free(d->batch.at);
	free(d->found.at);
}

bool lookups_may_change(const struct session *s)
{
	return s->request->map || s->policy->cut.has_until ||
	       rules_allow(&s->policy->rules, on_request(KIND_UNUSED));
}

bool check_lookups(struct session *s, struct error *err)
{
	bool ok = true;

	for (size_t i = 0; ok && i < s->old->processes.len; i++) {
		struct definitions old = { .s = s, .process = &s->processes[i], .side = s->old };
		struct definitions new = { .s = s, .process = &s->processes[i], .side = s->new };

		ok = s->processes[i].is_unjudged || check_names(&old, &new, err);
		definitions_free(&old);
		definitions_free(&new);
	}
	return ok;
}
