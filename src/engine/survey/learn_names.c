#include "engine/survey/learn_names.h"

#include "engine/code_queue.h"

static bool learn_code(struct code_turn *turn, struct error *err)
{
	return renaming_learn_code(turn->context, &turn->scratch->walk, buf_span(turn->bytes), err);
}

static bool learn_records(const struct index *index, struct renaming *renaming, struct error *err)
{
	for (size_t i = 0; i < index->capture->processes.len; i++)
		vec_each(lookup, &index->processes[i].log.lookups)
			if (!renaming_learn_record(renaming, lookup->name, err))
				return false;
	return true;
}

static bool learn_all(const struct selection *selection, struct resources resources,
		      struct renaming *renaming, struct error *err)
{
	struct code_queue queue = { 0 };
	struct code_work work = { .tree = &selection->index->capture->tree,
				  .limits = &selection->policy->rules.limits,
				  .resources = resources,
				  .phase = "learning names",
				  .each = learn_code,
				  .context = renaming };
	bool ok = learn_records(selection->index, renaming, err);

	for (size_t i = 0; ok && i < index_file_count(selection->index); i++)
		if (selection_may_be_code(selection, i))
			ok = vec_push(&queue, err,
				      (struct queued_code){
					      .file = i,
					      .may_be_data = selection_may_be_data(selection, i) });
	ok = ok && code_queue_run(&queue, &work, err);
	free(queue.at);
	return ok;
}

bool learn_names(const struct selection *selection, struct resources resources,
		 struct renaming *renaming, struct error *err)
{
	if (renaming_has_patterns(renaming) && !learn_all(selection, resources, renaming, err))
		return false;
	return !renaming || renaming_settle(renaming, err);
}
