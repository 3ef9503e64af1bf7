/* Shares the code files among the threads, and stashes what becomes of them. */
#include "base/activity.h"
#include "base/budget.h"
#include "base/workers.h"
#include "code/bundle/sealer.h"
#include "engine/candidates.h"
#include "engine/code_file.h"
#include "engine/steps.h"

/* All sealers together may hold this much, and half of the costliest file for each thread. */
#define SEALING_MEMORY (32 * MIB)

struct worker {
	struct desk desk;
	struct sealer sealer;
	uint64_t reserved;
};

struct shop {
	struct plan *plan;
	struct candidates candidates;
	struct worker *workers;
	struct budget budget;
	uint64_t share;   /* of the groups' costs, for each thread */
	size_t lane_room; /* the memory that a bundle may hold in a sealer */
};

static void clear_desk(struct shop *shop, struct worker *worker)
{
	workspace_free(&worker->desk.work);
	buf_free(&worker->desk.file);
	budget_give(&shop->budget, worker->reserved);
	worker->reserved = 0;
}

static void retire(struct task task)
{
	struct shop *shop = task.context;

	clear_desk(shop, &shop->workers[task.worker]);
}

struct comparison {
	struct span content;
	bool same;
};

static bool compare_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct comparison *c = context;

	(void)err;
	c->same &= span_equal(chunk, span_cut(c->content, offset, chunk.len));
	return true;
}

/* Chains to `first` the later files of its group that hold its bytes. */
static bool find_twins(const struct plan *plan, struct candidate *first,
		       const struct candidate *end, struct span content, struct error *err)
{
	struct candidate *last = first;

	for (struct candidate *c = first + 1; c < end; c++) {
		struct comparison comparison = { content, true };

		if (c->is_twin)
			continue;
		if (!tree_stream(&plan->capture.tree, plan_entry(plan, c->file), 0, compare_chunk,
				 &comparison, err))
			return false;
		c->is_twin = comparison.same;
		if (c->is_twin)
			last = last->next_twin = c;
	}
	return true;
}

/* Passes the fate of candidate `index` on to its twins, and stashes `result` if it is wanted. */
static bool deliver(void *context, size_t index, struct span result, struct error *err)
{
	struct shop *shop = context;
	struct plan *plan = shop->plan;
	const struct candidate *first = &shop->candidates.list.at[index];
	struct file_plan *file = &plan->files[first->file];
	bool stash = file->fate == FATE_CHANGED && plan->job.purpose == PURPOSE_SCRUB;

	if (stash && !stash_put(&plan->sink.stash, result, &file->staged, err))
		return false;
	if (stash)
		file->new_hash = content_hash(result);
	activity_advance(first->size);
	for (const struct candidate *c = first->next_twin; c; c = c->next_twin) {
		struct file_plan *twin = &plan->files[c->file];

		*twin = (struct file_plan){ file->code,     twin->found, file->staged,
					    file->new_hash, twin->uses,  file->fate };
		activity_advance(c->size);
	}
	return true;
}

static bool do_file(struct shop *shop, struct range group, struct worker *worker, struct error *err)
{
	struct plan *plan = shop->plan;
	struct desk *desk = &worker->desk;
	struct candidate *first = &shop->candidates.list.at[group.from];

	/* A lane that runs alone is slower than libcrypto, so a file needs others to go with. */
	desk->seal_room = first->cost <= shop->share / 2 ? shop->lane_room : 0;
	if (!tree_load(&plan->capture.tree, plan_entry(plan, first->file), SIZE_MAX, &desk->file,
		       err) ||
	    !find_twins(plan, first, shop->candidates.list.at + group.to, buf_span(&desk->file),
			err) ||
	    !code_file_judge(plan, first->file, desk, err))
		return false;
	if (desk->unsealed && plan->job.purpose == PURPOSE_SCRUB)
		return sealer_add(&worker->sealer, buf_span(&desk->file), group.from, err);
	return deliver(shop, group.from, buf_span(&desk->file), err);
}

static bool do_group(struct task task, struct error *err)
{
	struct shop *shop = task.context;
	struct worker *worker = &shop->workers[task.worker];
	struct range group = shop->candidates.groups.at[task.index];
	uint64_t cost = shop->candidates.list.at[group.from].cost;

	if (cost > worker->reserved || budget_is_wanted(&shop->budget)) {
		clear_desk(shop, worker);
		budget_take(&shop->budget, worker->reserved = cost);
	}
	for (; group.from < group.to; group.from++)
		if (!shop->candidates.list.at[group.from].is_twin &&
		    !do_file(shop, group, worker, err))
			return false;
	return true;
}

static bool finish_sealing(struct task task, struct error *err)
{
	struct shop *shop = task.context;

	return sealer_finish(&shop->workers[task.index].sealer, err);
}

static bool work(struct shop *shop, unsigned threads, struct error *err)
{
	const struct candidate *list = shop->candidates.list.at;
	uint64_t total_size = 0, sealing = 0;

	vec_each(group, &shop->candidates.groups) {
		total_size += list[group->from].size * (group->to - group->from);
		shop->share += list[group->from].cost / threads;
		sealing = max_size(sealing, SEALING_MEMORY / threads + list[group->from].cost / 2);
	}
	if (sealing && plan_edits(shop->plan))
		shop->lane_room = min_size(sealing, shop->budget.limit / 4 / threads) / MD5_LANES;
	shop->budget.limit -= shop->lane_room * MD5_LANES * threads;
	for (unsigned i = 0; i < threads; i++)
		shop->workers[i].sealer = (struct sealer){ deliver, shop };
	activity_begin("inspecting code", total_size);

	bool ok = workers_run(threads, shop->candidates.groups.len, do_group, retire, shop, err) &&
		  workers_run(threads, threads, finish_sealing, NULL, shop, err);
	for (unsigned i = 0; i < threads; i++)
		sealer_free(&shop->workers[i].sealer);
	return ok;
}

bool inspect_code_files(struct plan *plan, struct error *err)
{
	struct shop shop = { plan, .budget = BUDGET_OF(plan->job.resources.memory) };
	bool ok = candidates_find(plan, &shop.candidates, err);
	unsigned threads =
		(unsigned)min_size(plan->job.resources.threads, shop.candidates.groups.len);

	ok = ok && (shop.workers = alloc_array(threads, sizeof *shop.workers, err)) != NULL &&
	     work(&shop, threads, err);
	free(shop.workers);
	candidates_free(&shop.candidates);
	return ok;
}
