/* Has each distinct code file judged, and stages what becomes of it. */
#include "engine/code_memo.h"
#include "engine/survey/code_judge.h"
#include "engine/survey/steps.h"

struct code_run {
	const struct subject *s;
	struct stash *stash; /* NULL to only look */
	struct code_queue queue;
	struct code_facts *code;
};

/* All that decides the outcome for a file, beside its bytes and the policy. */
static struct digest treatment_of(const struct code_run *run, const struct queued_code *q)
{
	const struct subject *s = run->s;
	struct digest digest = { { 0 } };
	uint64_t facts[] = { q->class, run->stash != NULL, s->index->capture->form,
			     s->job->among_others };

	if (renaming_has_patterns(s->renaming))
		digest = renaming_digest(s->renaming,
					 s->selection->files[q->file].uses & USES_OF_DATA);
	digest_add(&digest, SPAN_OF_OBJECT(facts));
	return digest;
}

/* Gives the outcome to `first` and to the files that are equal to it. */
static bool share(struct code_run *run, const struct queued_code *first,
		  const struct remembered_code *outcome, struct error *err)
{
	struct code_facts *code = &run->code[first->file];

	*code = (struct code_facts){ .found = outcome->found,
				     .changes = outcome->changes,
				     .goes = outcome->goes,
				     .hash = outcome->hash };
	if (code->changes && run->stash &&
	    !stash_put(run->stash, outcome->result, &code->staged, err))
		return false;
	for (const struct queued_code *equal = first->next_equal; equal; equal = equal->next_equal)
		run->code[equal->file] = *code;
	code->is_first = true;
	return true;
}

static bool take_code(struct code_turn *turn, struct error *err)
{
	struct code_run *run = turn->context;
	struct code_memo *memo = run->s->job->memo;
	struct digest key = { { 0 } };
	struct remembered_code outcome;
	struct judged_code judged;

	if (memo) {
		key = code_memo_key(memo, buf_span(turn->bytes), treatment_of(run, turn->first));
		if (code_memo_find(memo, key, &outcome))
			return share(run, turn->first, &outcome, err);
	}
	if (!judge_code(run->s, turn, run->stash != NULL, &judged, err))
		return false;
	outcome = (struct remembered_code){ .found = judged.found,
					    .changes = judged.changes,
					    .goes = judged.goes };
	if (judged.changes && run->stash) {
		outcome.result = buf_span(turn->bytes);
		outcome.hash = content_hash(outcome.result);
	}

	bool ok = (!memo || code_memo_add(memo, key, outcome, &judged.found, err)) &&
		  share(run, turn->first, &outcome, err);
	run->code[turn->first->file].owned = judged.found;
	return ok;
}

static bool fill_queue(struct code_run *run, struct error *err)
{
	const struct subject *s = run->s;
	const struct survey *earlier = s->earlier;

	for (size_t i = 0; i < index_file_count(s->index); i++) {
		struct queued_code code = { .file = i,
					    .may_be_data = selection_may_be_data(s->selection, i) };
		bool is_data = s->selection->files[i].uses & USES_OF_DATA;
		size_t old = same_file_earlier(s->selection, earlier, i);

		if (!selection_may_be_code(s->selection, i))
			continue;
		if (earlier && old != NO_FILE && selection_may_be_code(&earlier->selection, old)) {
			run->code[i] = earlier->code[old];
			run->code[i].owned = NULL;
			continue;
		}
		code.class =
			selection_class(s->selection, i) << 2 | code.may_be_data << 1 | is_data;
		if (!vec_push(&run->queue, err, code))
			return false;
	}
	return true;
}

bool survey_code(const struct subject *s, struct stash *stash, struct code_facts *code_ret,
		 struct error *err)
{
	struct code_run run = { .s = s, .stash = stash, .code = code_ret };
	struct code_work work = { .tree = &s->index->capture->tree,
				  .limits = &s->job->policy->rules.limits,
				  .resources = s->job->resources,
				  .phase = s->earlier ? "verifying code" : "inspecting code",
				  .each = take_code,
				  .context = &run };
	bool ok = fill_queue(&run, err) && code_queue_run(&run.queue, &work, err);

	free(run.queue.at);
	return ok;
}
