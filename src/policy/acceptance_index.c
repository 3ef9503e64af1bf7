#include "base/text.h"
#include "policy/acceptance.h"

static void to_lower_case(struct mut_span text)
{
	for (size_t i = 0; i < text.len; i++)
		text.data[i] = (uint8_t)lower_case(text.data[i]);
}

static bool add_words(struct acceptance_index *index, const struct pattern *pattern, size_t number,
		      struct error *err)
{
	vec_each(word, &pattern->words) {
		struct mut_span copy = { .data = (uint8_t *)arena_copy(&index->text, span_of(*word),
								       err),
					 .len = strlen(*word) };

		if (!copy.data)
			return false;
		to_lower_case(copy);
		if (!vec_push(&index->words, err,
			      (struct term){ .text = mut_view(copy), .tag = number }))
			return false;
	}
	return pattern->words.len || vec_push(&index->words, err, (struct term){ .tag = number });
}

static bool add_salt(struct acceptance_index *index, const struct hidden_value *hidden,
		     size_t number, struct error *err)
{
	uint8_t pair[sizeof hidden->len + sizeof hidden->salt];
	size_t place;

	memcpy(pair, &hidden->len, sizeof hidden->len);
	memcpy(pair + sizeof hidden->len, &hidden->salt, sizeof hidden->salt);
	if (!table_add(&index->salt_pairs, SPAN_OF_OBJECT(pair), &place, err))
		return false;
	return place < index->salts.len ||
	       vec_push(&index->salts, err,
			(struct term){ .text = index->salt_pairs.keys.at[place], .tag = number });
}

static bool add_acceptance(struct acceptance_index *index, const struct acceptance *acceptance,
			   size_t number, struct error *err)
{
	struct term digest = { .text = SPAN_OF_OBJECT(acceptance->fingerprint), .tag = number };

	if (acceptance->form == ACCEPT_PATTERN)
		return add_words(index, acceptance->value.at, number, err);
	if (acceptance->form == ACCEPT_FINGERPRINT)
		return vec_push(&index->digests, err, digest);
	digest.text = SPAN_OF_OBJECT(acceptance->hidden.digest);
	return vec_push(&index->digests, err, digest) &&
	       add_salt(index, &acceptance->hidden, number, err);
}

bool acceptance_index_make(struct acceptances *list, struct error *err)
{
	struct acceptance_index *index = &list->index;

	vec_each(acceptance, list) {
		if (acceptance->goes_by_string)
			list->kinds_by_string |= KIND_BIT(acceptance->kind);
		else if (acceptance->form != ACCEPT_FINGERPRINT)
			list->kinds_by_value |= KIND_BIT(acceptance->kind);
		if (!add_acceptance(index, acceptance, acceptance - list->at, err))
			return false;
	}
	return terms_finish(&index->words, 0, err) && terms_finish(&index->digests, 0, err) &&
	       terms_finish(&index->salts, 0, err);
}

void acceptance_index_free(struct acceptance_index *index)
{
	terms_free(&index->words);
	terms_free(&index->digests);
	terms_free(&index->salts);
	table_free(&index->salt_pairs);
	arena_free(&index->text);
}

static bool add_by_words(const struct terms *words, struct span value,
			 struct candidates *candidates, struct error *err)
{
	struct buf lower = { 0 };
	bool ok = buf_append(&lower, value, err);

	to_lower_case(buf_mut(&lower));
	for (size_t at = 0; ok && words->len && at < lower.len; at++)
		for (const struct term *word =
			     terms_longest(words, span_from(buf_span(&lower), at));
		     ok && word && (word->text.len || !at); word = word->shorter)
			ok = vec_push(candidates, err, word->tag);
	buf_free(&lower);
	return ok;
}

bool acceptance_candidates(const struct acceptances *list, struct span value,
			   struct candidates *candidates, struct error *err)
{
	uint64_t len = value.len;
	struct term_run salts = terms_starting(&list->index.salts, SPAN_OF_OBJECT(len));

	vec_each(salt, &salts) {
		struct digest digest;

		if (!digest_slowly(list->cache, list->at[salt->tag].hidden.salt, digest_of(value),
				   &digest, err))
			return false;

		struct term_run equal =
			terms_starting(&list->index.digests, SPAN_OF_OBJECT(digest));
		vec_each(term, &equal)
			if (!vec_push(candidates, err, term->tag))
				return false;
	}
	return add_by_words(&list->index.words, value, candidates, err);
}
