#include "engine/candidates.h"

#include "base/workers.h"
#include "code/bundle/fat_binary.h"
#include "code/code.h"
#include "engine/code_file.h"

struct search {
	const struct plan *plan;
	struct candidates *found;
};

static bool may_be_code(const struct plan *plan, size_t file)
{
	enum role role = plan->capture.places[file].role;
	unsigned uses = plan->files[file].uses;

	if (role != ROLE_STORED)
		return role == ROLE_CODE_FILE;
	return !(uses & USED_AS_DATA) || uses & (USED_AS_CODE | USED_TWIN) ||
	       plan->job.policy->buffers == BUFFERS_SCAN;
}

static bool weigh(const struct plan *plan, struct candidate *c, struct span head, struct error *err)
{
	const struct limits *limits = &plan->job.policy->rules.limits;

	if (code_file_is_doubtful(plan, c->file) && !code_is_likely(head))
		return true;
	/* The file, its payload, and room to pack that again. */
	c->cost = 1 + 2 * c->size +
		  min_size(bundles_claimed_size(head), limits->most[LIMIT_BUNDLE_SIZE]);
	return limit_check(limits, LIMIT_BUNDLE_SIZE, c->size, err) ||
	       tree_blame(&plan->capture.tree, plan_entry(plan, c->file), err);
}

static bool peek(struct task task, struct error *err)
{
	const struct search *search = task.context;
	const struct plan *plan = search->plan;
	struct candidate *c = &search->found->list.at[task.index];
	struct buf head = { 0 };
	bool ok = tree_load(&plan->capture.tree, plan_entry(plan, c->file), CODE_HEAD_SIZE, &head,
			    err) &&
		  weigh(plan, c, buf_span(&head), err);

	buf_free(&head);
	return ok;
}

static int by_likeness(const struct candidate *a, const struct candidate *b)
{
	int order = order_of(b->cost, a->cost);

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

static bool form_groups(struct candidates *found, struct error *err)
{
	const struct candidate *c = found->list.at;

	vec_sort(&found->list, by_likeness_and_place);
	for (size_t i = 0; i < found->list.len && c[i].cost; i++) {
		if (i && by_likeness(&c[i - 1], &c[i]) == 0)
			found->groups.at[found->groups.len - 1].to++;
		else if (!vec_push(&found->groups, err, (struct range){ i, i + 1 }))
			return false;
	}
	return true;
}

bool candidates_find(const struct plan *plan, struct candidates *candidates_ret, struct error *err)
{
	struct search search = { plan, candidates_ret };

	*candidates_ret = (struct candidates){ 0 };
	for (size_t i = 0; i < plan_file_count(plan); i++) {
		const struct entry *entry = plan_entry(plan, i);
		unsigned class =
			(plan->files[i].uses & USED_AS_DATA) | code_file_is_doubtful(plan, i);

		if (may_be_code(plan, i) &&
		    !vec_push(
			    &candidates_ret->list, err,
			    (struct candidate){ i, entry->size, 0, path_base(entry->path), class }))
			return false;
	}
	return workers_run(plan->job.resources.threads, candidates_ret->list.len, peek, NULL,
			   &search, err) &&
	       form_groups(candidates_ret, err);
}

void candidates_free(struct candidates *candidates)
{
	free(candidates->groups.at);
	free(candidates->list.at);
}
