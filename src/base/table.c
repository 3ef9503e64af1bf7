#include "base/table.h"

#include <xxhash.h>

#define FEWEST_SLOTS 16

/* Open addressing, at most half full. */
struct table_slot {
	uint64_t hash;
	size_t successor; /* the key's number plus 1; 0 in a free slot */
};

static struct table_slot *slot_for(const struct table *table, struct span key, uint64_t hash)
{
	for (size_t at = hash;; at++) {
		struct table_slot *slot = &table->slots[at & (table->slot_count - 1)];

		if (!slot->successor ||
		    (slot->hash == hash && span_equal(table->keys.at[slot->successor - 1], key)))
			return slot;
	}
}

static bool grow(struct table *table, struct error *err)
{
	struct table_slot *old = table->slots;
	size_t old_count = table->slot_count, count = max_size(FEWEST_SLOTS, 2 * old_count);
	struct table_slot *slots = alloc_array(count, sizeof *slots, err);

	if (!slots)
		return false;
	table->slots = slots;
	table->slot_count = count;
	for (size_t i = 0; i < old_count; i++)
		if (old[i].successor)
			*slot_for(table, table->keys.at[old[i].successor - 1], old[i].hash) =
				old[i];
	free(old);
	return true;
}

size_t table_find(const struct table *table, struct span key)
{
	if (!table->keys.len)
		return NOT_IN_TABLE;
	return slot_for(table, key, XXH3_64bits(key.data, key.len))->successor - 1;
}

bool table_add(struct table *table, struct span key, size_t *number_ret, struct error *err)
{
	uint64_t hash = XXH3_64bits(key.data, key.len);

	if (2 * table->keys.len >= table->slot_count && !grow(table, err))
		return false;

	struct table_slot *slot = slot_for(table, key, hash);
	if (!slot->successor) {
		char *copy = arena_copy(&table->text, key, err);

		if (!copy ||
		    !vec_push(&table->keys, err, (struct span){ (uint8_t *)copy, key.len }))
			return false;
		*slot = (struct table_slot){ .hash = hash, .successor = table->keys.len };
	}
	*number_ret = slot->successor - 1;
	return true;
}

bool table_insert_all(struct table *table, const struct table *from, struct error *err)
{
	vec_each(key, &from->keys)
		if (!table_insert(table, *key, err))
			return false;
	return true;
}

void table_free(struct table *table)
{
	free(table->keys.at);
	free(table->slots);
	arena_free(&table->text);
	*table = (struct table){ 0 };
}
