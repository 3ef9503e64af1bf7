/* Gives each new stored file its name. The content hash does not resist collisions, and a file's
 * name need not be its hash, so two files share a name only if they share every byte. */
#include "engine/emit/steps.h"

/* The names of one store of one process. */
struct store_names {
	const struct staging *staging;
	const struct process *process;
	enum store store;
	struct table given;
	VEC(const struct output *) holders; /* of each name given */
};

static bool same_bytes(const struct sink *sink, const struct item *a, const struct item *b,
		       bool *same_ret, struct error *err)
{
	struct reader first, second;
	uint64_t differs = 0;

	*same_ret = a->fresh && b->fresh && a->staged.id == b->staged.id &&
		    a->staged.size == b->staged.size;
	if (*same_ret)
		return true;
	if (!item_open(sink, a, &first, err))
		return false;

	bool ok = item_open(sink, b, &second, err) &&
		  reader_close(&second, readers_differ(&first, &second, &differs, err), err);
	*same_ret = differs == UINT64_MAX;
	return reader_close(&first, ok, err);
}

/* Tries output->name. It works if the name is free, or if a file with the same bytes has it: the
 * two are then merged. */
static bool try_name(struct store_names *names, struct output *output, bool *named_ret,
		     struct error *err)
{
	const struct plan *plan = names->staging->plan;
	const struct sink *sink = names->staging->sink;
	struct span key = { (uint8_t *)&output->name, sizeof output->name };
	struct item ours = { .fresh = true, .staged = output->staged };
	size_t old = process_find(names->process, names->store, output->name);
	size_t number = table_find(&names->given, key);

	*named_ret = false;
	if (hash_is_none(output->name))
		return true;
	if (number < names->holders.len) {
		struct item holder = { .fresh = true, .staged = names->holders.at[number]->staged };

		if (!same_bytes(sink, &holder, &ours, named_ret, err))
			return false;
		output->is_merged = *named_ret;
		return true;
	}
	if (old != NO_FILE) {
		struct item holder = { .origin = index_entry(plan->index, old) };
		bool stays = plan->files[old].fate == FILE_COPIED;

		/* In place, the old log refers to the old file until the new log replaces it. */
		if (!stays && sink->in_place)
			return true;
		if (!same_bytes(sink, &holder, &ours, named_ret, err))
			return false;
		output->is_merged = *named_ret && stays;
		if (stays || !*named_ret)
			return true;
	}
	*named_ret = true;
	return table_add(&names->given, key, &number, err) &&
	       vec_push(&names->holders, err, output);
}

/* If other bytes have its hash for a name, it takes the next free number. */
static bool name_output(struct store_names *names, struct output *output, struct error *err)
{
	bool named = !output->exists;

	while (!named) {
		if (!try_name(names, output, &named, err))
			return false;
		if (!named)
			output->name.hi++;
	}
	return true;
}

static bool name_store(struct staging *staging, size_t number, enum store store, struct error *err)
{
	const struct plan *plan = staging->plan;
	struct store_names names = { .staging = staging,
				     .process = &plan->index->capture->processes.at[number],
				     .store = store };
	size_t copied = 0;
	bool ok = true;

	vec_each(stored, &names.process->stores[store]) {
		struct staged_entry *file = &staging->files[stored->entry];

		ok = ok && name_output(&names, &file->own, err) &&
		     name_output(&names, &file->zeros, err);
		copied += plan->files[stored->entry].fate == FILE_COPIED;
		staging->merged += file->own.is_merged;
	}
	for (size_t i = 0; ok && store == STORE_BLOBS && i < plan->parts.len; i++)
		ok = plan->parts.at[i].process != number ||
		     name_output(&names, &staging->parts[i], err);
	staging->stored_counts[number][store] = copied + names.holders.len;
	table_free(&names.given);
	free(names.holders.at);
	return ok;
}

bool name_stored_files(struct staging *staging, struct error *err)
{
	for (size_t i = 0; i < staging->plan->index->capture->processes.len; i++)
		for (enum store store = 0; store < STORE_COUNT; store++)
			if (!name_store(staging, i, store, err))
				return false;
	return true;
}
