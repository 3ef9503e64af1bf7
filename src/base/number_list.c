#include "base/number_list.h"

#include "base/text.h"

#include <stdio.h>

static struct span trimmed(struct span text)
{
	while (span_starts(text, " "))
		text = span_from(text, 1);
	while (span_ends(text, " "))
		text.len--;
	return text;
}

bool number_range_parse(struct span text, struct range *range_ret)
{
	size_t dash = span_find_byte(text, '-');
	uint64_t first, last;

	if (!parse_decimal(trimmed(span_cut(text, 0, dash)), &first) ||
	    !parse_decimal(trimmed(span_from(text, dash < text.len ? dash + 1 : 0)), &last))
		return false;
	*range_ret = (struct range){ first, last + 1 };
	return first <= last;
}

bool number_list_parse(struct span text, struct ranges *numbers, struct error *err)
{
	for (size_t len;; text = span_from(text, len + 1)) {
		struct range range;

		len = span_find_byte(text, ',');
		if (!number_range_parse(span_cut(text, 0, len), &range))
			return fail(
				err, ST_REFUSED,
				"'%.*s' is neither a number nor a rising range, as in 3,17,100-104",
				(int)len, (const char *)text.data);
		if (!vec_push(numbers, err, range))
			return false;
		if (len == text.len)
			return true;
	}
}

bool number_list_format(const struct ranges *numbers, struct buf *text, struct error *err)
{
	vec_each(range, numbers) {
		const char *comma = range == numbers->at ? "" : ",";
		char item[48];

		if (range->to - range->from == 1)
			snprintf(item, sizeof item, "%s%zu", comma, range->from);
		else
			snprintf(item, sizeof item, "%s%zu-%zu", comma, range->from, range->to - 1);
		if (!buf_append(text, span_of(item), err))
			return false;
	}
	return true;
}

bool number_list_append(struct ranges *numbers, uint64_t number, struct error *err)
{
	if (!numbers->len || numbers->at[numbers->len - 1].to < number)
		return ranges_add(numbers, number, 1, err);
	numbers->at[numbers->len - 1].to = number + 1;
	return true;
}

bool counted_numbers_finish(struct counted_numbers *numbers, struct error *err)
{
	vec_each(range, &numbers->ranges) {
		if (!vec_push(&numbers->before, err, numbers->count))
			return false;
		numbers->count += range->to - range->from;
	}
	return true;
}

uint64_t counted_place_of(const struct counted_numbers *numbers, uint64_t member)
{
	size_t i = ranges_after(&numbers->ranges, member);

	return numbers->before.at[i] + member - numbers->ranges.at[i].from;
}

uint64_t counted_member_at(const struct counted_numbers *numbers, uint64_t place)
{
	size_t i = vec_first_from(&numbers->before, &(uint64_t){ place + 1 }, number_order) - 1;

	return numbers->ranges.at[i].from + place - numbers->before.at[i];
}

void counted_numbers_free(struct counted_numbers *numbers)
{
	free(numbers->ranges.at);
	free(numbers->before.at);
}
