/* Has each distinct code file judged, and stages what becomes of it. */
#include "base/workers.h"
#include "code/bundle/sealer.h"
#include "engine/code_memo.h"
#include "engine/examine/code_judge.h"
#include "engine/examine/steps.h"
#include "engine/select/targets.h"

/* All sealers together may hold this much, and half of the costliest file for each thread, but no
 * more than their part of the memory limit. */
#define SEALING_MEMORY (32 * MIB)
#define SEALING_PART 4

struct code_run {
	struct examination *e;
	struct stash *stash; /* NULL to only look */
	struct code_queue queue;
	struct sealer *sealers; /* one for each thread */
	struct digest *keys;    /* in the batch's memory, by place in the queue; NULL without one */
};

/* Gives the files of the queue's item `number` its result, which is `bytes` if it is staged. */
static bool share(struct code_run *run, size_t number, struct span bytes, struct error *err)
{
	const struct queued_code *first = &run->queue.at[number];
	struct examined_code *code = &run->e->files[first->file].code;

	if (code->changes && run->stash && !stash_put(run->stash, bytes, &code->staged, err))
		return false;
	for (const struct queued_code *twin = first->next_twin; twin; twin = twin->next_twin)
		run->e->files[twin->file].code = *code;
	code->is_first = true;
	return true;
}

static bool deliver(void *context, size_t number, struct span bytes, struct error *err)
{
	struct code_run *run = context;
	struct examined_file *file = &run->e->files[run->queue.at[number].file];
	bool is_staged = file->code.changes && run->stash;

	if (is_staged)
		file->code.hash = content_hash(bytes);

	struct remembered_code code = { .found = file->code.found,
					.changes = file->code.changes,
					.goes = file->code.goes,
					.result = span_cut(bytes, 0, is_staged ? bytes.len : 0),
					.hash = file->code.hash };
	if (run->keys &&
	    !code_memo_add(run->e->job->memo, run->keys[number], code, &file->owned_code, err))
		return false;
	return share(run, number, bytes, err);
}

static struct digest treatment_of(const struct code_run *run, const struct queued_code *q)
{
	const struct examination *e = run->e;
	struct digest digest = { { 0 } };
	uint64_t facts[] = { q->class, run->stash != NULL, e->index->capture->form,
			     e->job->among_others };

	if (renaming_has_patterns(e->renaming))
		digest = renaming_digest(e->renaming);
	digest_add(&digest, (struct span){ (uint8_t *)facts, sizeof facts });
	return digest;
}

/* A lane that runs alone is slower than libcrypto, so a file needs others to go with. */
static size_t seal_room(const struct code_run *run, const struct code_turn *turn)
{
	struct resources resources = run->e->job->resources;
	uint64_t wanted = SEALING_MEMORY / resources.threads + run->queue.at[0].cost / 2;

	if (!run->stash || !turn->has_company)
		return 0;
	return min_size(wanted, resources.memory / SEALING_PART / resources.threads) / MD5_LANES;
}

static bool examine_code(struct code_turn *turn, struct error *err)
{
	struct code_run *run = turn->context;
	struct code_memo *memo = run->e->job->memo;
	size_t number = (size_t)(turn->first - run->queue.at);
	struct examined_file *file = &run->e->files[turn->first->file];
	struct remembered_code known;
	struct judged_code judged;

	if (memo) {
		run->keys[number] =
			code_memo_key(memo, buf_span(turn->bytes), treatment_of(run, turn->first));
		if (code_memo_find(memo, run->keys[number], &known)) {
			file->code = (struct examined_code){ .found = known.found,
							     .changes = known.changes,
							     .goes = known.goes,
							     .hash = known.hash };
			return share(run, number, known.result, err);
		}
	}
	if (!judge_code(run->e, turn, run->stash != NULL, seal_room(run, turn), &judged, err))
		return false;
	if (turn->memory_needed)
		return true;
	file->owned_code = judged.found;
	file->code = (struct examined_code){ .found = judged.found,
					     .changes = judged.changes,
					     .goes = judged.goes };
	if (judged.unsealed)
		return sealer_add(&run->sealers[turn->worker], buf_span(turn->bytes), number, err);
	return deliver(run, number, buf_span(turn->bytes), err);
}

static bool finish_sealing(struct task task, struct error *err)
{
	struct code_run *run = task.context;

	return sealer_finish(&run->sealers[task.index], err);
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
	unsigned threads = work.resources.threads;
	bool ok = fill_queue(&run, request->earlier, err) &&
		  (run.sealers = alloc_array(threads, sizeof *run.sealers, err));

	if (ok && e->job->memo)
		ok = (run.keys = alloc_array(run.queue.len, sizeof *run.keys, err));
	if (run.stash)
		work.resources.memory -= work.resources.memory / SEALING_PART;
	for (unsigned i = 0; ok && i < threads; i++)
		run.sealers[i] = (struct sealer){ .deliver = deliver, .context = &run };
	ok = ok && code_queue_run(&run.queue, &work, err) &&
	     workers_run(threads, threads, finish_sealing, NULL, &run, err);
	for (size_t i = 0; ok && i < index_file_count(e->index); i++)
		if (e->files[i].code.found)
			e->files[i].coverage = COVERAGE_READ;
	for (unsigned i = 0; run.sealers && i < threads; i++)
		sealer_free(&run.sealers[i]);
	free(run.sealers);
	free(run.keys);
	free(run.queue.at);
	return ok;
}
