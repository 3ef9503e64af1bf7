#include "policy/hidden_value.h"

#include "base/activity.h"
#include "base/crypto.h"
#include "base/table.h"
#include "base/text.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

struct digest_cache {
	pthread_mutex_t lock;
	struct table inputs; /* each a salt and a quick digest */
	VEC(struct digest) digests;
};

static bool take_digest(struct cursor *c, struct digest *digest_ret)
{
	struct span colon = cursor_take(c, 1), digits = cursor_take(c, 2 * sizeof *digest_ret);

	return !c->overrun && span_is(colon, ":") && hex_decode(digits, digest_ret->bytes);
}

bool hidden_value_parse(const char *text, struct hidden_value *hidden_ret, struct error *err)
{
	struct cursor c = { .rest = span_of(text) };

	if (!parse_decimal(cursor_take(&c, strcspn(text, ":")), &hidden_ret->len) ||
	    !take_digest(&c, &hidden_ret->salt) || !take_digest(&c, &hidden_ret->digest) ||
	    c.rest.len)
		return fail(err, ST_REFUSED, "this is no digest as --write-accept writes it");
	return true;
}

struct hidden_value_text hidden_value_text(const struct hidden_value *hidden)
{
	struct hidden_value_text out;

	snprintf(out.text, sizeof out.text, "%" PRIu64 ":%s:%s", hidden->len,
		 digest_text(hidden->salt).text, digest_text(hidden->digest).text);
	return out;
}

bool digest_cache_make(struct digest_cache **cache, struct error *err)
{
	if (*cache)
		return true;
	*cache = alloc_array(1, sizeof **cache, err);
	if (*cache)
		**cache = (struct digest_cache){ .lock = PTHREAD_MUTEX_INITIALIZER };
	return *cache != NULL;
}

static struct span bytes_of(struct digest *digests, size_t count)
{
	return (struct span){ .data = (uint8_t *)digests, .len = count * sizeof *digests };
}

static bool look_up(struct digest_cache *cache, struct digest input[2], struct digest *digest_ret,
		    struct error *err)
{
	size_t number = table_find(&cache->inputs, bytes_of(input, 2));

	if (number != NOT_IN_TABLE) {
		*digest_ret = cache->digests.at[number];
		return true;
	}
	return activity_continue(err) &&
	       scrypt_digest(bytes_of(&input[1], 1), bytes_of(&input[0], 1),
			     MUT_OF_ARRAY(digest_ret->bytes), err) &&
	       vec_reserve(&cache->digests, cache->digests.len + 1, err) &&
	       table_add(&cache->inputs, bytes_of(input, 2), &number, err) &&
	       vec_push(&cache->digests, err, *digest_ret);
}

bool digest_slowly(struct digest_cache *cache, struct digest salt, struct digest quick,
		   struct digest *digest_ret, struct error *err)
{
	pthread_mutex_lock(&cache->lock);

	bool ok = look_up(cache, (struct digest[]){ salt, quick }, digest_ret, err);
	pthread_mutex_unlock(&cache->lock);
	return ok;
}

void digest_cache_free(struct digest_cache *cache)
{
	if (!cache)
		return;
	table_free(&cache->inputs);
	free(cache->digests.at);
	free(cache);
}
