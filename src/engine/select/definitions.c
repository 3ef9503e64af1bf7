#include "engine/select/definitions.h"

#include "engine/select/targets.h"

/* __hipRegisterVar keeps only this much of a name. */
#define RECORDED_NAME_MOST 255

struct reading_of_names {
	const struct table *names;
	const struct strings *gpus;
	struct defined *defined;
	struct error *err;
};

bool definitions_start(struct definitions *definitions, const struct selection *draft,
		       struct error *err)
{
	size_t count = index_file_count(draft->index);

	definitions->draft = draft;
	if (!(definitions->files = alloc_array(count, sizeof *definitions->files, err)) ||
	    !(definitions->first_equal = alloc_array(count, sizeof *definitions->first_equal, err)))
		return false;
	for (size_t i = 0; i < count; i++)
		definitions->first_equal[i] = i;
	return true;
}

bool definitions_ask(struct definitions *definitions, size_t file, struct error *err)
{
	struct queued_code code = { .file = file,
				    .class = gpus_class(selection_gpus(definitions->draft, file)) };

	return vec_push(&definitions->asked, err, code);
}

static bool note_name(struct reading_of_names *r, struct span name)
{
	size_t number = table_find(r->names, name);

	return number == NOT_IN_TABLE || vec_push(&r->defined->names, r->err, number);
}

static bool on_symbol(void *context, enum symbol_type type, struct span name)
{
	if (type == SYMBOL_VARIABLE && name.len > RECORDED_NAME_MOST &&
	    !note_name(context, span_cut(name, 0, RECORDED_NAME_MOST)))
		return false;
	return note_name(context, name);
}

static bool on_leave(void *context, const struct code_part *part)
{
	struct reading_of_names *r = context;

	r->defined->is_unreadable |= part->format == CODE_UNKNOWN;
	return true;
}

static bool wants_entry(void *context, struct span id)
{
	const struct reading_of_names *r = context;

	return !r->gpus || target_fits(id, r->gpus);
}

static int by_number(const void *a, const void *b)
{
	return order_of(*(const size_t *)a, *(const size_t *)b);
}

static bool read_file(struct code_turn *turn, struct error *err)
{
	struct definitions *definitions = turn->context;
	size_t file = turn->first->file;
	struct reading_of_names r = { .names = &definitions->names,
				      .gpus = selection_gpus(definitions->draft, file),
				      .defined = &definitions->files[file],
				      .err = err };
	struct code_visitor visitor = {
		.symbol = on_symbol, .leave = on_leave, .wants_entry = wants_entry, .context = &r
	};

	for (const struct queued_code *twin = turn->first; twin; twin = twin->next_twin)
		definitions->first_equal[twin->file] = file;

	bool ok = code_walk(buf_span(turn->bytes), &visitor,
			    &definitions->draft->policy->rules.limits, &turn->scratch->walk, err);
	vec_sort(&r.defined->names, by_number);
	return ok;
}

bool definitions_read(struct definitions *definitions, struct resources resources,
		      struct error *err)
{
	const struct selection *draft = definitions->draft;
	struct code_work work = { .tree = &draft->index->capture->tree,
				  .limits = &draft->policy->rules.limits,
				  .resources = resources,
				  .phase = "finding kernels",
				  .each = read_file,
				  .context = definitions };
	bool ok = code_queue_run(&definitions->asked, &work, err);

	definitions->asked.len = 0;
	return ok;
}

const struct defined *definitions_of(const struct definitions *definitions, size_t file)
{
	return &definitions->files[definitions->first_equal[file]];
}

bool definitions_has(const struct definitions *definitions, size_t file, size_t name)
{
	const struct defined *defined = definitions_of(definitions, file);
	size_t at = vec_first_from(&defined->names, &name, by_number);

	return at < defined->names.len && defined->names.at[at] == name;
}

void definitions_free(struct definitions *definitions)
{
	for (size_t i = 0; definitions->files && i < index_file_count(definitions->draft->index);
	     i++)
		free(definitions->files[i].names.at);
	free(definitions->files);
	free(definitions->first_equal);
	free(definitions->asked.at);
	table_free(&definitions->names);
}
