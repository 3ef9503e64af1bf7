/* Finds the code files and shares them among the threads. The processes of a job store the same
 * libraries, so files of one name and size are compared and then worked on once. */
#include "base/activity.h"
#include "base/workers.h"
#include "code/bundles.h"
#include "code/code.h"
#include "scrub/budget.h"
#include "scrub/code_file.h"
#include "scrub/steps.h"

struct candidate {
	size_t file;
	uint64_t size, cost; /* a cost of 0: not code after all */
	const char *name;
	unsigned class; /* files of different classes get different fates */
	bool done, is_twin;
};

struct worker {
	struct desk desk;
	uint64_t reserved;
};

struct shop {
	struct plan *plan;
	VEC(struct candidate) candidates;
	VEC(struct range) groups;
	struct worker *workers;
	struct budget budget;
};

static bool may_be_code(const struct plan *plan, size_t file)
{
	enum role role = plan->capture.places[file].role;
	unsigned uses = plan->files[file].uses;

	if (role != ROLE_STORED)
		return role == ROLE_SINGLE_FILE;
	return !(uses & USED_AS_DATA) || uses & (USED_AS_CODE | USED_TWIN) ||
	       plan->job.policy->buffers == BUFFERS_SCAN;
}

static bool peek(struct task task, struct error *err)
{
	struct shop *shop = task.context;
	struct candidate *c = &shop->candidates.at[task.index];
	const struct limits *limits = &shop->plan->job.policy->rules.limits;
	const struct tree *tree = &shop->plan->capture.tree;
	struct buf *head = &shop->workers[task.worker].desk.file;

	if (!tree_load(tree, plan_entry(shop->plan, c->file), CODE_HEAD_SIZE, head, err))
		return false;
	if (code_file_is_doubtful(shop->plan, c->file) && !code_is_likely(buf_span(head)))
		return true;
	/* The file, its payload, and room to pack that again. */
	c->cost = 1 + 2 * c->size +
		  min_size(bundles_claimed_size(buf_span(head)), limits->most[LIMIT_BUNDLE_SIZE]);
	return limit_check(limits, LIMIT_BUNDLE_SIZE, c->size, err) ||
	       tree_blame(tree, plan_entry(shop->plan, c->file), err);
}

static int by_likeness(const struct candidate *a, const struct candidate *b)
{
	int order = order_of(b->cost, a->cost); /* largest first, so that no thread ends alone */

	order = order ? order : order_of(a->size, b->size);
	order = order ? order : order_of(a->class, b->class);
	return order ? order : strcmp(a->name, b->name);
}

static int by_likeness_and_place(const void *a, const void *b)
{
	int order = by_likeness(a, b);

	return order ? order
		     : order_of(((const struct candidate *)a)->file,
				((const struct candidate *)b)->file);
}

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

static bool find_twins(struct shop *shop, struct range group, struct span content,
		       struct error *err)
{
	for (struct candidate *c = &shop->candidates.at[group.from];
	     c < shop->candidates.at + group.to; c++) {
		struct comparison comparison = { content, !c->done };

		if (!c->done &&
		    !tree_stream(&shop->plan->capture.tree, plan_entry(shop->plan, c->file), 0,
				 compare_chunk, &comparison, err))
			return false;
		c->is_twin = comparison.same;
	}
	return true;
}

static bool do_file(struct shop *shop, struct range group, struct desk *desk, struct error *err)
{
	struct plan *plan = shop->plan;
	struct candidate *first = &shop->candidates.at[group.from++];
	struct file_plan *file = &plan->files[first->file];

	if (!tree_load(&plan->capture.tree, plan_entry(plan, first->file), SIZE_MAX, &desk->file,
		       err) ||
	    !find_twins(shop, group, buf_span(&desk->file), err) ||
	    !code_file_judge(plan, first->file, desk, err))
		return false;

	struct span result = buf_span(&desk->file);
	bool stash = file->fate == FATE_CHANGED && plan->job.purpose == PURPOSE_SCRUB;
	if (stash && !stash_put(&plan->sink.stash, result, &file->parcel, err))
		return false;
	if (stash)
		file->new_hash = content_hash(result);
	activity_advance(first->size);
	for (struct candidate *c = first + 1; c < shop->candidates.at + group.to; c++) {
		struct file_plan *twin = &plan->files[c->file];

		if (!c->is_twin)
			continue;
		c->done = true;
		*twin = (struct file_plan){ file->code,     twin->found, file->parcel,
					    file->new_hash, twin->uses,  file->fate };
		/* A part of a spool can be read many times, but a file can be given only one name.
		 */
		if (stash && plan->sink.stash.work &&
		    !stash_put(&plan->sink.stash, result, &twin->parcel, err))
			return false;
		activity_advance(c->size);
	}
	return true;
}

static bool do_group(struct task task, struct error *err)
{
	struct shop *shop = task.context;
	struct worker *worker = &shop->workers[task.worker];
	struct range group = shop->groups.at[task.index];
	uint64_t cost = shop->candidates.at[group.from].cost;

	if (cost > worker->reserved || budget_is_wanted(&shop->budget)) {
		clear_desk(shop, worker);
		budget_take(&shop->budget, worker->reserved = cost);
	}
	for (; group.from < group.to; group.from++)
		if (!shop->candidates.at[group.from].done &&
		    !do_file(shop, group, &worker->desk, err))
			return false;
	return true;
}

static bool form_groups(struct shop *shop, struct error *err)
{
	const struct candidate *c = shop->candidates.at;
	uint64_t total = 0;

	vec_sort(&shop->candidates, by_likeness_and_place);
	for (size_t i = 0; i < shop->candidates.len && c[i].cost; i++) {
		total += c[i].size;
		if (i && by_likeness(&c[i - 1], &c[i]) == 0)
			shop->groups.at[shop->groups.len - 1].to++;
		else if (!vec_push(&shop->groups, err, (struct range){ i, i + 1 }))
			return false;
	}
	activity_begin("inspecting code", total);
	return true;
}

bool inspect_code_files(struct plan *plan, struct error *err)
{
	unsigned threads = plan->job.resources.threads;
	struct shop shop = { plan, .budget = BUDGET_OF(plan->job.resources.memory) };
	bool ok = (shop.workers = alloc_array(threads, sizeof *shop.workers, err)) != NULL;

	for (size_t i = 0; ok && i < plan_file_count(plan); i++) {
		const struct entry *entry = plan_entry(plan, i);
		unsigned class =
			(plan->files[i].uses & USED_AS_DATA) | code_file_is_doubtful(plan, i);

		if (may_be_code(plan, i))
			ok = vec_push(&shop.candidates, err,
				      (struct candidate){ i, entry->size, 0, path_base(entry->path),
							  class });
	}
	ok = ok && workers_run(threads, shop.candidates.len, peek, retire, &shop, err) &&
	     form_groups(&shop, err) &&
	     workers_run(threads, shop.groups.len, do_group, retire, &shop, err);
	free(shop.workers);
	free(shop.groups.at);
	free(shop.candidates.at);
	return ok;
}
