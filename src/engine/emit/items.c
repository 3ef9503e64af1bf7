/* Lists what the result consists of. */
#include "engine/emit/steps.h"

static enum stage stage_of(enum role role)
{
	if (role == ROLE_EVENTS)
		return STAGE_EVENTS;
	return role == ROLE_MANIFEST ? STAGE_MANIFESTS : STAGE_CONTENT;
}

static bool add_item(struct staging *staging, size_t file, const struct output *output,
		     struct error *err)
{
	const struct index *index = staging->plan->index;
	struct place place = index_place(index, file);
	struct item item = { .path = index_entry(index, file)->path,
			     .origin = index_entry(index, file),
			     .fresh = output->exists,
			     .staged = output->staged,
			     .stage = stage_of(place.role) };

	if (output->is_merged)
		return true;
	if (item.fresh && place.role == ROLE_STORED)
		item.path =
			stored_path(&staging->text, &index->capture->processes.at[place.process],
				    place.store, output->name, err);
	return item.path && vec_push(&staging->items, err, item);
}

/* A shard is a folder of blobs, named after the first two digits of their hashes. Only those that
 * hold a file are listed, since an empty one would tell how an old hash began. */
static bool add_shards(struct staging *staging, struct error *err)
{
	const struct index *index = staging->plan->index;
	struct items *items = &staging->items;
	struct span previous = { 0 };

	items_sort(items);
	for (size_t i = 0, count = items->len; i < count; i++) {
		const struct entry *origin = items->at[i].origin;
		struct span shard = path_parent(items->at[i].path);

		if (span_equal(shard, previous))
			continue;
		previous = shard;

		const char *old_shard = arena_copy(&staging->text, path_parent(origin->path), err);
		struct item item = { .path = arena_copy(&staging->text, shard, err) };
		if (!old_shard || !item.path)
			return false;
		item.origin = tree_find(&index->capture->tree, old_shard);
		if (item.origin &&
		    index_place(index, index_file(index, item.origin)).role == ROLE_SHARD &&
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

bool list_items(struct staging *staging, struct error *err)
{
	const struct plan *plan = staging->plan;

	for (size_t i = 0; i < index_file_count(plan->index); i++) {
		const struct staged_entry *file = &staging->files[i];
		bool stays = plan->files[i].fate != FILE_LEFT_OUT &&
			     index_place(plan->index, i).role != ROLE_SHARD;

		if (stays && !add_item(staging, i, &file->own, err))
			return false;
		if (file->zeros.exists && !add_item(staging, i, &file->zeros, err))
			return false;
	}
	for (size_t i = 0; i < plan->parts.len; i++)
		if (!add_item(staging, plan->parts.at[i].reference->file, &staging->parts[i], err))
			return false;
	if (!add_shards(staging, err))
		return false;
	drop_repeats(&staging->items);
	return true;
}

bool put_new_item(struct staging *staging, const char *path, const struct entry *like,
		  struct span content, struct error *err)
{
	struct items *items = &staging->items;
	struct item item = {
		.path = path, .origin = like, .fresh = true, .stage = STAGE_MANIFESTS
	};
	const struct item *old = items_find(items, path);
	struct buf was = { 0 };
	bool ok = !old || tree_load(staging->sink->tree, old->origin, content.len + 1, &was, err);
	bool same = ok && old && span_equal(buf_span(&was), content);

	buf_free(&was);
	if (!ok || same || !stash_put(&staging->sink->stash, content, &item.staged, err))
		return same;
	if (old)
		items->at[old - items->at] = item;
	else if (!vec_push(items, err, item))
		return false;
	items_sort(items);
	return true;
}

bool add_note(struct staging *staging, struct error *err)
{
	const struct plan *plan = staging->plan;
	const struct process *process = plan->index->capture->processes.at;

	if (!plan->note.exists)
		return true;
	while (!process->events)
		process++;
	return put_new_item(staging, NOTE_NAME, process->events,
			    span_of(note_text(&plan->note).text), err);
}
