#include "policy/kept_data.h"

#include "base/number_list.h"

#include <inttypes.h>
#include <stdio.h>

static const struct kept_part whole = { .part = PART_ALL, .bytes = { 0, SIZE_MAX } };

bool kept_part_parse(struct span text, struct kept_part *part_ret, struct error *err)
{
	size_t colon = span_find_byte(text, ':');
	struct span head = span_cut(text, 0, colon);
	size_t dot = span_find_byte(head, '.');
	uint64_t argument = colon < text.len ? PART_BUFFERS : PART_ALL;

	*part_ret = whole;
	if (!parse_decimal(span_cut(head, 0, dot), &part_ret->event) ||
	    (dot < head.len &&
	     !(parse_decimal(span_from(head, dot + 1), &argument) && argument < PART_BUFFERS)) ||
	    (colon < text.len && !number_range_parse(span_from(text, colon + 1), &part_ret->bytes)))
		return fail(err, ST_REFUSED,
			    "'%.*s' is not an event (812), bytes of its buffer (812:64-127), or an "
			    "argument (812.2 or 812.2:0-7)",
			    (int)text.len, (const char *)text.data);
	part_ret->part = (uint32_t)argument;
	return true;
}

struct line kept_part_text(const struct kept_part *part)
{
	struct label argument = { "" };
	struct line text, bytes = { "" };

	if (part->part < PART_BUFFERS)
		snprintf(argument.text, sizeof argument.text, ".%" PRIu32, part->part);
	if (part->bytes.to != SIZE_MAX)
		snprintf(bytes.text, sizeof bytes.text, ":%zu-%zu", part->bytes.from,
			 part->bytes.to - 1);
	snprintf(text.text, sizeof text.text, "%" PRIu64 "%s%.64s", part->event, argument.text,
		 bytes.text);
	return text;
}

static int by_place(const void *first, const void *second)
{
	const struct kept_part *a = first, *b = second;
	int order = order_of(a->event, b->event);

	order = order ? order : order_of(a->part, b->part);
	order = order ? order : order_of(a->bytes.from, b->bytes.from);
	return order ? order : order_of(a->bytes.to, b->bytes.to);
}

void kept_data_sort(struct kept_data *data)
{
	vec_sort(&data->parts, by_place);
}

static struct kept_parts between(const struct kept_data *data, struct kept_part from,
				 struct kept_part to)
{
	size_t first = vec_first_from(&data->parts, &from, by_place);
	size_t end = vec_first_from(&data->parts, &to, by_place);

	return (struct kept_parts){ end > first ? &data->parts.at[first] : NULL,
				    end > first ? end - first : 0 };
}

struct kept_parts kept_of_event(const struct kept_data *data, uint64_t event)
{
	return between(data, (struct kept_part){ .event = event },
		       (struct kept_part){ .event = event + 1 });
}

static struct kept_parts naming(const struct kept_data *data, uint64_t event, uint32_t part)
{
	return between(data, (struct kept_part){ .event = event, .part = part },
		       (struct kept_part){ .event = event, .part = part, .bytes.from = SIZE_MAX });
}

struct kept_parts kept_of(const struct kept_data *data, uint64_t event, uint32_t part)
{
	if (data->is_everything || naming(data, event, PART_ALL).len)
		return (struct kept_parts){ &whole, 1 };
	return naming(data, event, part);
}

void kept_copy(struct kept_parts kept, struct span from, struct mut_span to, uint64_t offset)
{
	vec_each(part, &kept) {
		size_t start = max_size(part->bytes.from, offset);
		size_t end = min_size(part->bytes.to, offset + from.len);

		if (start < end)
			mut_put(mut_from(to, start - offset),
				span_cut(from, start - offset, end - start));
	}
}

uint32_t kept_buffer_number(const struct kept_data *data, uint64_t event)
{
	struct kept_parts kept = kept_of(data, event, PART_BUFFERS);

	if (!kept.len)
		return KEPT_NOTHING;
	return kept.at == &whole ? KEPT_WHOLE
				 : KEPT_WHOLE + 1 + (uint32_t)(kept.at - data->parts.at);
}

struct kept_parts kept_buffer_parts(const struct kept_data *data, uint32_t number)
{
	if (number <= KEPT_WHOLE)
		return (struct kept_parts){ &whole, number == KEPT_WHOLE };
	return naming(data, data->parts.at[number - KEPT_WHOLE - 1].event, PART_BUFFERS);
}
