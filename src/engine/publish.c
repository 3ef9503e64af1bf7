/* Lists what the result consists of, and hands that to the sink. */
#include "engine/steps.h"

static bool add_item(struct plan *plan, size_t index, struct items *items, struct error *err)
{
	const struct file_plan *file = &plan->files[index];
	struct place place = plan->capture.places[index];
	struct item item = { plan_entry(plan, index)->path, plan_entry(plan, index),
			     file->fate == FATE_CHANGED, file->staged };

	item.stage = place.role == ROLE_EVENTS     ? STAGE_EVENTS
		     : place.role == ROLE_MANIFEST ? STAGE_MANIFESTS
						   : STAGE_CONTENT;
	if (item.fresh && place.role == ROLE_STORED &&
	    !(item.path = stored_path(&plan->text, &plan->capture.processes.at[place.process],
				      place.store, file->new_hash, err)))
		return false;
	return vec_push(items, err, item);
}

/* Only the shards that hold something: an empty one would tell how an old hash began. */
static bool add_shards(struct plan *plan, struct items *items, struct error *err)
{
	struct span previous = { 0 };

	items_sort(items);
	for (size_t i = 0, count = items->len; i < count; i++) {
		const struct entry *origin = items->at[i].origin;
		struct span shard = path_parent(items->at[i].path);

		if (span_equal(shard, previous))
			continue;
		previous = shard;

		const char *old_shard = arena_copy(&plan->text, path_parent(origin->path), err);
		struct item item = { arena_copy(&plan->text, shard, err) };
		if (!old_shard || !item.path)
			return false;
		item.origin = tree_find(&plan->capture.tree, old_shard);
		if (item.origin &&
		    plan->capture.places[plan_index(plan, item.origin)].role == ROLE_SHARD &&
		    !vec_push(items, err, item))
			return false;
	}
	items_sort(items);
	return true;
}

/* A kept folder inside a shard splits the run of its files, so the shard was added twice. */
static void drop_repeats(struct items *items)
{
	size_t kept = 0;

	vec_each(item, items)
		if (!kept || strcmp(items->at[kept - 1].path, item->path) != 0)
			items->at[kept++] = *item;
	items->len = kept;
}

static bool changes_anything(const struct plan *plan, const struct items *items)
{
	vec_each(item, items)
		if (item->fresh)
			return true;
	for (size_t i = 0; i < plan_file_count(plan); i++)
		if (plan->files[i].fate != FATE_COPIED)
			return true;
	return plan->capture.tree.names_owners;
}

bool publish(struct plan *plan, struct error *err)
{
	struct items items = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < plan_file_count(plan); i++)
		if (plan->files[i].fate <= FATE_CHANGED &&
		    plan->capture.places[i].role != ROLE_SHARD)
			ok = add_item(plan, i, &items, err);
	ok = ok && add_shards(plan, &items, err);
	drop_repeats(&items);
	ok = ok && (!plan->job.key || sign_items(plan, &items, err));
	if (ok && (!plan->sink.in_place || changes_anything(plan, &items)))
		ok = plan->written = sink_commit(&plan->sink, &items, plan->job.resources.threads,
						 plan->job.resources.memory, err);
	free(items.at);
	return ok;
}
