#include "translate/event_numbers.h"

#include "base/text.h"
#include "base/word.h"
#include "names/result_numbers.h"
#include "translate/log_syntax.h"

#include <inttypes.h>
#include <stdio.h>

static bool choose_result(const struct map *map, const struct buf *name,
			  struct event_numbers *numbers, struct error *err)
{
	struct span events = { 0 };

	for (size_t i = map->results.keys.len; i--;) {
		struct result_numbers result = map_result(map, i);

		if (name && !span_equal(result.name, buf_span(name)))
			continue;
		if (numbers->result.data) {
			numbers->has_rivals |= !span_equal(result.events, events);
		} else {
			numbers->result = result.name;
			events = result.events;
		}
	}
	if (name && !numbers->result.data)
		return fail(err, ST_REFUSED, "--result: the map has no event numbers for '%.*s'",
			    (int)name->len, (const char *)name->data);
	return !events.len || (number_list_parse(events, &numbers->old.ranges, err) &&
			       counted_numbers_finish(&numbers->old, err));
}

bool event_numbers_open(const struct map *map, const char *result,
			struct event_numbers *numbers_ret, struct error *err)
{
	struct buf name = { 0 };
	bool ok = (!result || result_name_make(result, &name, err)) &&
		  choose_result(map, result ? &name : NULL, numbers_ret, err);

	buf_free(&name);
	return ok;
}

/* The last two are keys of the triage script's JSON. */
static bool ends_with_lead_in(struct span before)
{
	static const char *const lead_ins[] = { "Event ", "seq=", "\"failing_call_index\": ",
						"\"failing_event_seq\": " };

	for (size_t i = 0; i < COUNT_OF(lead_ins); i++) {
		size_t start = before.len - strlen(lead_ins[i]);

		if (span_ends(before, lead_ins[i]) &&
		    (!start || !is_word_byte(before.data[start - 1])))
			return true;
	}
	return false;
}

bool event_numbers_translate(struct event_numbers *numbers, struct span *line, struct error *err)
{
	size_t done = 0;

	if (!numbers->result.data)
		return true;
	numbers->line.len = 0;
	for (size_t at = 0, len; at < line->len; at += max_size(len, 1)) {
		struct span word = leading_word(span_from(*line, at));
		struct label old;
		uint64_t new;

		len = word.len;
		if (!parse_decimal(word, &new) || !ends_with_lead_in(span_cut(*line, 0, at)))
			continue;
		numbers->was_asked = true;
		if (new >= numbers->old.count)
			continue;
		snprintf(old.text, sizeof old.text, "%" PRIu64,
			 counted_member_at(&numbers->old, new));
		if (!buf_append(&numbers->line, span_cut(*line, done, at - done), err) ||
		    !buf_append(&numbers->line, span_of(old.text), err))
			return false;
		done = at + len;
	}
	if (!done)
		return true;
	if (!buf_append(&numbers->line, span_from(*line, done), err))
		return false;
	*line = buf_span(&numbers->line);
	return true;
}

void event_numbers_free(struct event_numbers *numbers)
{
	counted_numbers_free(&numbers->old);
	buf_free(&numbers->line);
}
