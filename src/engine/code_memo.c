#include "engine/code_memo.h"

#include "base/spill.h"

#include <pthread.h>
#include <sys/random.h>
#include <xxhash.h>

/* Of a finding or an image, with its strings. */
#define ITEM_COST 256

struct memo_entry {
	struct remembered_code code;
	struct findings *found;
	struct buf result;
};

struct code_memo {
	pthread_mutex_t lock;
	uint8_t secret[XXH3_SECRET_SIZE_MIN]; /* so that nobody can prepare two files of one key */
	uint64_t room;
	struct table keys;
	VEC(struct memo_entry) entries;
};

struct code_memo *code_memo_make(uint64_t memory, struct error *err)
{
	struct code_memo *memo = alloc_array(1, sizeof *memo, err);

	if (!memo)
		return NULL;
	*memo = (struct code_memo){ .lock = PTHREAD_MUTEX_INITIALIZER, .room = memory };
	if (getentropy(memo->secret, sizeof memo->secret) == 0)
		return memo;
	error_set_errno(err, "cannot get random bytes");
	free(memo);
	return NULL;
}

void code_memo_free(struct code_memo *memo)
{
	if (!memo)
		return;
	vec_each(entry, &memo->entries) {
		findings_delete(entry->found);
		buf_free(&entry->result);
	}
	free(memo->entries.at);
	table_free(&memo->keys);
	free(memo);
}

struct digest code_memo_key(const struct code_memo *memo, struct span file, struct digest treatment)
{
	spill_each(step, file) {
		XXH128_hash_t hash = XXH3_128bits_withSecret(step.data, step.len, memo->secret,
							     sizeof memo->secret);

		digest_add(&treatment, SPAN_OF_OBJECT(hash));
	}
	return treatment;
}

bool code_memo_find(struct code_memo *memo, struct digest key, struct remembered_code *code_ret)
{
	pthread_mutex_lock(&memo->lock);
	size_t number = table_find(&memo->keys, SPAN_OF_OBJECT(key.bytes));
	if (number != NOT_IN_TABLE)
		*code_ret = memo->entries.at[number].code;
	pthread_mutex_unlock(&memo->lock);
	return number != NOT_IN_TABLE;
}

static bool add_locked(struct code_memo *memo, struct span key, struct remembered_code code,
		       struct findings **found, struct error *err)
{
	const struct findings *f = *found;
	size_t items = f ? f->list.len + f->choices.len + f->images.len : 0;
	uint64_t cost = code.result.len + ITEM_COST * (1 + items);
	struct buf copy = { 0 };

	if (cost > memo->room || table_has(&memo->keys, key))
		return true;
	if (!buf_append(&copy, code.result, err) ||
	    !vec_reserve(&memo->entries, memo->entries.len + 1, err) ||
	    !table_insert(&memo->keys, key, err)) {
		buf_free(&copy);
		return false;
	}
	code.result = buf_span(&copy);
	memo->entries.at[memo->entries.len++] =
		(struct memo_entry){ .code = code, .found = *found, .result = copy };
	memo->room -= cost;
	*found = NULL;
	return true;
}

bool code_memo_add(struct code_memo *memo, struct digest key, struct remembered_code code,
		   struct findings **found, struct error *err)
{
	pthread_mutex_lock(&memo->lock);
	bool ok = add_locked(memo, SPAN_OF_OBJECT(key.bytes), code, found, err);
	pthread_mutex_unlock(&memo->lock);
	return ok;
}
