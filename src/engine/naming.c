/* Gives each changed file its name. The content hash does not resist collisions, and a file's name
 * need not be its hash, so two files share a name only if they share every byte. */
#include "engine/steps.h"

struct claim {
	struct hash hash;
	size_t file;
};

/* Open addressing, at most half full. */
struct names {
	struct plan *plan;
	struct claim *slots;
	size_t size;
};

static struct claim *slot_for(const struct names *names, struct hash hash)
{
	size_t at = (hash.lo ^ hash.hi) * 0x9e3779b97f4a7c15u >> 20;

	while (!hash_is_none(names->slots[at % names->size].hash) &&
	       hash_order(names->slots[at % names->size].hash, hash))
		at++;
	return &names->slots[at % names->size];
}

static bool same_bytes(const struct plan *plan, size_t a, size_t b, bool *same_ret,
		       struct error *err)
{
	struct item x = { .origin = plan_entry(plan, a),
			  plan->files[a].fate == FATE_CHANGED,
			  plan->files[a].staged };
	struct item y = { .origin = plan_entry(plan, b), true, plan->files[b].staged };
	struct reader first, second;
	uint64_t differs = 0;

	if (!item_open(&plan->sink, &x, &first, err))
		return false;

	bool ok = item_open(&plan->sink, &y, &second, err) &&
		  reader_close(&second, readers_differ(&first, &second, &differs, err), err);
	*same_ret = differs == UINT64_MAX;
	return reader_close(&first, ok, err);
}

static bool name_file(const struct names *names, const struct process *process, enum store store,
		      size_t index, struct error *err)
{
	struct plan *plan = names->plan;
	struct file_plan *file = &plan->files[index];

	for (;; file->new_hash.hi++) {
		struct claim *slot = slot_for(names, file->new_hash);
		size_t holder = process_find(process, store, file->new_hash);
		bool same = false;

		/* An old name is never reused: in place, records still use it until they are
		 * swapped. */
		if (hash_is_none(file->new_hash) ||
		    (holder != SIZE_MAX && plan->files[holder].fate != FATE_COPIED))
			continue;
		if (holder == SIZE_MAX && hash_is_none(slot->hash)) {
			*slot = (struct claim){ file->new_hash, index };
			return true;
		}
		if (!same_bytes(plan, holder != SIZE_MAX ? holder : slot->file, index, &same, err))
			return false;
		if (same) {
			file->fate = FATE_MERGED;
			return true;
		}
	}
}

static bool name_store(struct plan *plan, size_t number, enum store store, struct error *err)
{
	const struct process *process = &plan->capture.processes.at[number];
	struct names names = { plan, NULL, 2 * process->stores[store].len + 1 };
	bool ok = (names.slots = alloc_array(names.size, sizeof *names.slots, err)) != NULL;

	vec_each(stored, &process->stores[store]) {
		const struct file_plan *file = &plan->files[stored->entry];

		ok = ok && (file->fate != FATE_CHANGED ||
			    name_file(&names, process, store, stored->entry, err));
		plan->processes[number].files_gone[store] += file->fate >= FATE_MERGED;
		plan->merged += file->fate == FATE_MERGED;
	}
	free(names.slots);
	return ok;
}

bool name_changed_files(struct plan *plan, struct error *err)
{
	for (size_t i = 0; i < plan->capture.processes.len; i++)
		for (enum store store = 0; store < STORE_COUNT; store++)
			if (!name_store(plan, i, store, err))
				return false;
	return true;
}
