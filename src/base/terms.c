#include "base/terms.h"

static int by_bytes(struct span a, struct span b)
{
	size_t len = min_size(a.len, b.len);
	int order = len ? memcmp(a.data, b.data, len) : 0;

	return order ? order : order_of(a.len, b.len);
}

static int by_text(const void *a, const void *b)
{
	return by_bytes(((const struct term *)a)->text, ((const struct term *)b)->text);
}

static int by_all(const void *a, const void *b)
{
	const struct term *x = a, *y = b;
	int order = by_text(x, y);

	order = order ? order : by_bytes(x->other, y->other);
	return order ? order : order_of(x->tag, y->tag);
}

static bool starts_with(struct span text, struct span start)
{
	return span_equal(span_cut(text, 0, min_size(text.len, start.len)), start);
}

/* `term` or the first of its shorter ones that `text` starts with. */
static const struct term *first_fitting(const struct term *term, struct span text)
{
	while (term && !starts_with(text, term->text))
		term = term->shorter;
	return term;
}

bool terms_finish(struct terms *terms, size_t head_len, struct error *err)
{
	vec_sort(terms, by_all);
	vec_each(term, terms) {
		term->shorter = term == terms->at ? NULL : first_fitting(term - 1, term->text);
		if (term->text.len >= head_len &&
		    !needles_add(&terms->heads, span_cut(term->text, 0, head_len), NEEDLE_BINARY, 0,
				 err))
			return false;
	}
	return true;
}

void terms_free(struct terms *terms)
{
	free(terms->at);
	needles_free(&terms->heads);
	*terms = (struct terms){ 0 };
}

/* The number of terms that do not sort after `text`, if only their first `len` bytes count. */
static size_t count_up_to(const struct terms *terms, struct span text, size_t len)
{
	size_t low = 0, high = terms->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct span other = terms->at[middle].text;

		if (by_bytes(span_cut(other, 0, min_size(other.len, len)), text) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct term_run terms_starting(const struct terms *terms, struct span start)
{
	size_t first = vec_first_from(terms, &(struct term){ .text = start }, by_text);

	if (first == terms->len || !starts_with(terms->at[first].text, start))
		return (struct term_run){ 0 };
	return (struct term_run){ .at = terms->at + first,
				  .len = count_up_to(terms, start, start.len) - first };
}

const struct term *terms_longest(const struct terms *terms, struct span text)
{
	size_t count = count_up_to(terms, text, SIZE_MAX);

	return count ? first_fitting(&terms->at[count - 1], text) : NULL;
}

static size_t shared_length(struct span a, struct span b)
{
	size_t len = 0;

	while (len < min_size(a.len, b.len) && a.data[len] == b.data[len])
		len++;
	return len;
}

size_t terms_shared(const struct terms *terms, struct span text)
{
	size_t next = count_up_to(terms, text, SIZE_MAX);

	return max_size(next ? shared_length(terms->at[next - 1].text, text) : 0,
			next < terms->len ? shared_length(terms->at[next].text, text) : 0);
}

bool terms_next_head(const struct terms *terms, struct span text, size_t *at)
{
	return needles_find(&terms->heads, text, at) != NULL;
}

const struct term *terms_next(const struct terms *terms, struct span text, size_t *at)
{
	for (const struct needle *head; (head = needles_find(&terms->heads, text, at)); ++*at) {
		const struct term *term = terms_longest(terms, span_from(text, *at));

		if (term && term->text.len >= head->len)
			return term;
	}
	return NULL;
}
