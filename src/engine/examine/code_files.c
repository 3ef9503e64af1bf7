/* Has each distinct code file judged, and stages what becomes of it. */
#include "engine/code_memo.h"
#include "engine/examine/code_judge.h"
#include "engine/examine/steps.h"
#include "engine/select/targets.h"

struct code_run {
	struct examination *e;
	struct stash *stash; /* NULL to only look */
	struct code_queue queue;
};

/* All that decides the outcome for a file, beside its bytes and the policy. */
static struct digest treatment_of(const struct code_run *run, const struct queued_code *q)
{
	const struct examination *e = run->e;
	struct digest digest = { { 0 } };
	uint64_t facts[] = { q->class, run->stash != NULL, e->index->capture->form,
			     e->job->among_others };

	if (renaming_has_patterns(e->renaming))
		digest = renaming_digest(e->renaming,
					 e->selection->files[q->file].uses & USES_OF_DATA);
	digest_add(&digest, (struct span){ (uint8_t *)facts, sizeof facts });
	return digest;
}

/* Gives the outcome to `first` and to the files that are equal to it. */
static bool share(struct code_run *run, const struct queued_code *first,
		  const struct remembered_code *outcome, struct error *err)
{
	struct examined_code *code = &run->e->files[first->file].code;

	*code = (struct examined_code){ .found = outcome->found,
					.changes = outcome->changes,
					.goes = outcome->goes,
					.hash = outcome->hash };
	if (code->changes && run->stash &&
	    !stash_put(run->stash, outcome->result, &code->staged, err))
		return false;
	for (const struct queued_code *twin = first->next_twin; twin; twin = twin->next_twin)
		run->e->files[twin->file].code = *code;
	code->is_first = true;
	return true;
}

static bool examine_code(struct code_turn *turn, struct error *err)
{
	struct code_run *run = turn->context;
	struct code_memo *memo = run->e->job->memo;
	struct examined_file *file = &run->e->files[turn->first->file];
	struct digest key = { { 0 } };
	struct remembered_code outcome;
	struct judged_code judged;

	if (memo) {
		key = code_memo_key(memo, buf_span(turn->bytes), treatment_of(run, turn->first));
		if (code_memo_find(memo, key, &outcome))
			return share(run, turn->first, &outcome, err);
	}
	if (!judge_code(run->e, turn, run->stash != NULL, &judged, err))
		return false;
	if (turn->memory_needed)
		return true;
	file->owned_code = judged.found;
	outcome = (struct remembered_code){ .found = judged.found,
					    .changes = judged.changes,
					    .goes = judged.goes };
	if (judged.changes && run->stash) {
		outcome.result = buf_span(turn->bytes);
		outcome.hash = content_hash(outcome.result);
	}
	if (memo && !code_memo_add(memo, key, outcome, &file->owned_code, err))
		return false;
	return share(run, turn->first, &outcome, err);
}

static bool fill_queue(struct code_run *run, const struct examination *earlier, struct error *err)
{
	struct examination *e = run->e;

	for (size_t i = 0; i < index_file_count(e->index); i++) {
		struct queued_code code = { .file = i,
					    .may_be_data = selection_may_be_data(e->selection, i) };
		bool is_data = e->selection->files[i].uses & USES_OF_DATA;
		size_t old = same_file_earlier(e, earlier, i);

		if (!selection_may_be_code(e->selection, i))
			continue;
		if (earlier && old != NO_FILE && selection_may_be_code(earlier->selection, old)) {
			e->files[i].code = earlier->files[old].code;
			continue;
		}
		code.class = gpus_class(selection_gpus(e->selection, i)) << 2 |
			     code.may_be_data << 1 | is_data;
		if (!vec_push(&run->queue, err, code))
			return false;
	}
	return true;
}

bool examine_code_files(struct examination *e, const struct examination_request *request,
			struct error *err)
{
	struct code_run run = { .e = e, .stash = request->stash };
	struct code_work work = { .tree = &e->index->capture->tree,
				  .limits = &e->job->policy->rules.limits,
				  .resources = e->job->resources,
				  .phase = request->earlier ? "verifying code" : "inspecting code",
				  .each = examine_code,
				  .context = &run };
	bool ok = fill_queue(&run, request->earlier, err) && code_queue_run(&run.queue, &work, err);

	for (size_t i = 0; ok && i < index_file_count(e->index); i++)
		if (e->files[i].code.found)
			e->files[i].coverage = COVERAGE_READ;
	free(run.queue.at);
	return ok;
}
