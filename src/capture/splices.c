/* Edits to a manifest's text. */
#include "capture/manifest.h"

#include <inttypes.h>
#include <stdio.h>

bool splices_add(struct splices *splices, struct range where, struct span text, struct error *err)
{
	char *copy = arena_copy(&splices->text, text, err);

	return copy &&
	       vec_push(splices, err,
			(struct splice){ .where = where, .text = { (uint8_t *)copy, text.len } });
}

bool splices_add_number(struct splices *splices, const struct token *token, uint64_t number,
			struct error *err)
{
	char text[24];

	snprintf(text, sizeof text, "%" PRIu64, number);
	return span_is(token->text, text) || splices_add(splices, token->where, span_of(text), err);
}

static int by_place(const void *a, const void *b)
{
	return order_of(((const struct splice *)a)->where.from,
			((const struct splice *)b)->where.from);
}

bool splices_apply(struct splices *splices, struct span source, struct buf *result_ret,
		   struct error *err)
{
	size_t done = 0;

	vec_sort(splices, by_place);
	result_ret->len = 0;
	vec_each(splice, splices) {
		if (splice->where.from < done)
			continue;
		if (!buf_append(result_ret, span_cut(source, done, splice->where.from - done),
				err) ||
		    !buf_append(result_ret, splice->text, err))
			return false;
		done = splice->where.to;
	}
	return buf_append(result_ret, span_from(source, done), err);
}

void splices_free(struct splices *splices)
{
	free(splices->at);
	arena_free(&splices->text);
	*splices = (struct splices){ 0 };
}
