/* The search reads four bytes, a gram, at every `stride`th place only. Each needle is indexed under
 * one gram for each remainder of its offset by the stride, so that wherever it stands, one of them
 * is read. */
#include "base/needles.h"

#include "base/text.h"

#define GRAM NEEDLE_MIN
#define STRIDE_MOST 16
/* Grams come from this many places at the start of a needle. */
#define OFFSETS_MOST 64
#define BUCKET_BITS_LEAST 8
/* The filter has 128 places to a bucket, so that few grams pass it by chance. */
#define FILTER_EXTRA_BITS 7

struct gram {
	size_t needle, offset;
	size_t next; /* in its bucket, counted from 1 */
};

struct bucket {
	size_t first; /* counted from 1 */
	size_t count;
};

struct needle_index {
	size_t stride;
	size_t mask; /* the filter's size less one */
	uint8_t *filter;
	struct bucket *buckets;
	size_t bucket_count;
	VEC(struct gram) grams;
};

/* Setting bit 5 folds case. It also folds other pairs of bytes, which only costs a comparison. */
static inline size_t filter_place(const uint8_t *gram, size_t mask)
{
	return (le32(gram) | 0x20202020) * 0x9e3779b97f4a7c15u >> 32 & mask;
}

static struct bucket *bucket_of(const struct needle_index *index, const uint8_t *gram)
{
	return &index->buckets[filter_place(gram, index->mask) >> FILTER_EXTRA_BITS];
}

/* Zeros and repeated bytes are common in any data, and a full bucket is slow to walk. */
static size_t gram_cost(const struct needle_index *index, const uint8_t *gram)
{
	size_t cost = bucket_of(index, gram)->count;

	for (size_t i = 0; i < GRAM; i++)
		cost += !gram[i] + (i && gram[i] == gram[i - 1]);
	return cost;
}

static bool index_needle(struct needle_index *index, const struct needles *set, size_t number,
			 struct error *err)
{
	const uint8_t *bytes = set->list.at[number].bytes;
	size_t offsets = min_size(set->list.at[number].len - GRAM + 1, OFFSETS_MOST);

	for (size_t remainder = 0; remainder < index->stride; remainder++) {
		struct gram gram = { .needle = number, .offset = remainder };

		for (size_t at = remainder; at < offsets; at += index->stride)
			if (gram_cost(index, bytes + at) < gram_cost(index, bytes + gram.offset))
				gram.offset = at;

		struct bucket *bucket = bucket_of(index, bytes + gram.offset);
		gram.next = bucket->first;
		if (!vec_push(&index->grams, err, gram))
			return false;
		bucket->first = index->grams.len;
		bucket->count++;
		index->filter[filter_place(bytes + gram.offset, index->mask)] = 1;
	}
	return true;
}

static void index_free(struct needle_index *index)
{
	if (!index)
		return;
	free(index->filter);
	free(index->buckets);
	free(index->grams.at);
	free(index);
}

static bool index_anew(struct needles *set, size_t stride, struct error *err)
{
	unsigned bits = BUCKET_BITS_LEAST;

	while ((size_t)1 << bits < set->list.len * stride)
		bits++;
	index_free(set->index);

	struct needle_index *index = set->index = alloc_array(1, sizeof *index, err);
	if (!index)
		return false;
	index->stride = stride;
	index->mask = ((size_t)1 << (bits + FILTER_EXTRA_BITS)) - 1;
	index->bucket_count = (size_t)1 << bits;
	index->buckets = alloc_array(index->bucket_count, sizeof *index->buckets, err);
	index->filter = alloc_array(index->bucket_count << FILTER_EXTRA_BITS, 1, err);

	bool ok = index->buckets && index->filter;
	for (size_t i = 0; ok && i < set->list.len; i++)
		ok = index_needle(index, set, i, err);
	return ok;
}

bool needles_add(struct needles *set, struct span value, enum needle_form form, unsigned tag,
		 struct error *err)
{
	struct needle_index *index = set->index;
	size_t number;

	if (value.len < NEEDLE_MIN)
		return true;
	if (!table_add(&set->values, value, &number, err))
		return false;
	if (number < set->list.len)
		return true;

	struct needle needle = { .bytes = set->values.keys.at[number].data,
				 .len = value.len,
				 .form = form,
				 .tag = tag };
	size_t stride = min_size(value.len - GRAM + 1, index ? index->stride : STRIDE_MOST);
	if (!vec_push(&set->list, err, needle))
		return false;
	if (!index || stride != index->stride || set->list.len * stride > index->bucket_count)
		return index_anew(set, stride, err);
	return index_needle(index, set, number, err);
}

static bool stands_at(const struct needle *n, struct span subject, size_t at)
{
	size_t end = at + n->len;

	if (end > subject.len)
		return false;
	if (n->form == NEEDLE_BINARY)
		return memcmp(subject.data + at, n->bytes, n->len) == 0;
	if (n->form == NEEDLE_NUMBER && ((at && is_digit(subject.data[at - 1])) ||
					 (end < subject.len && is_digit(subject.data[end]))))
		return false;
	for (size_t i = 0; i < n->len; i++)
		if (lower_case(subject.data[at + i]) != lower_case(n->bytes[i]))
			return false;
	return true;
}

/* The first place from `at` on, in strides, whose gram passes the filter; `end` or more if none. */
static size_t next_candidate(const struct needle_index *index, const uint8_t *data, size_t at,
			     size_t end)
{
	const uint8_t *filter = index->filter;
	size_t stride = index->stride;
	size_t mask = index->mask;

	while (at + 3 * stride < end && !(filter[filter_place(data + at, mask)] |
					  filter[filter_place(data + at + stride, mask)] |
					  filter[filter_place(data + at + 2 * stride, mask)] |
					  filter[filter_place(data + at + 3 * stride, mask)]))
		at += 4 * stride;
	while (at < end && !filter[filter_place(data + at, mask)])
		at += stride;
	return at;
}

const struct needle *needles_find(const struct needles *set, struct span subject, size_t *at)
{
	const struct needle_index *index = set->index;
	const struct needle *best = NULL;
	size_t from = *at, end = subject.len - min_size(subject.len, GRAM - 1);

	if (!index)
		return NULL;
	for (size_t i = from; (i = next_candidate(index, subject.data, i, end)) < end;
	     i += index->stride) {
		for (size_t link = bucket_of(index, subject.data + i)->first; link;) {
			const struct gram *gram = &index->grams.at[link - 1];
			const struct needle *n = &set->list.at[gram->needle];
			size_t start = i - gram->offset;

			link = gram->next;
			if (gram->offset > i - from || !stands_at(n, subject, start))
				continue;
			if (!best || start < *at || (start == *at && n->len >= best->len)) {
				best = n;
				*at = start;
				/* A later gram may still belong to a needle that starts sooner. */
				end = min_size(end, start + OFFSETS_MOST);
			}
		}
	}
	return best;
}

void needles_find_all(const struct needles *set, struct span subject, bool *seen)
{
	const struct needle_index *index = set->index;
	size_t end = subject.len - min_size(subject.len, GRAM - 1);

	if (!index)
		return;
	memset(seen, 0, set->list.len * sizeof *seen);
	for (size_t i = 0; (i = next_candidate(index, subject.data, i, end)) < end;
	     i += index->stride) {
		for (size_t link = bucket_of(index, subject.data + i)->first; link;) {
			const struct gram *gram = &index->grams.at[link - 1];

			link = gram->next;
			if (gram->offset <= i && !seen[gram->needle])
				seen[gram->needle] = stands_at(&set->list.at[gram->needle], subject,
							       i - gram->offset);
		}
	}
}

void needles_free(struct needles *set)
{
	free(set->list.at);
	table_free(&set->values);
	index_free(set->index);
	*set = (struct needles){ 0 };
}
