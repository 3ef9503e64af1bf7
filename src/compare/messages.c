#include "compare/messages.h"

#include "base/text.h"

#include <stdio.h>

#define SURROUNDINGS 512

static bool reads_as_message(struct span text)
{
	const uint8_t *dot = memrchr(text.data, '.', text.len);

	if (dot && dot > text.data && starts_source_name(span_from(text, dot - text.data - 1)))
		return true;
	return span_has(text, " ") || span_has(text, "%") || span_ends(text, "\n") ||
	       (span_has(text, "::") && span_ends(text, ")"));
}

static bool holds_numbers(struct span bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		if (bytes.data[i] < ' ' && !is_one_of(bytes.data[i], "\t\n\r"))
			return true;
	return !is_utf8(bytes);
}

/* `function` is a symbol, mangled or not. */
static bool is_called(struct span function, struct span name)
{
	char length[24];

	snprintf(length, sizeof length, "%zu", name.len);
	for (size_t at = 0; (at += span_find(span_from(function, at), name)) < function.len; at++) {
		struct span before = span_cut(function, 0, at),
			    after = span_from(function, at + name.len);

		if (span_ends(before, length) || (!at && (!after.len || after.data[0] == '.')))
			return true;
	}
	return false;
}

bool lies_in_message(const struct text *t, struct range word)
{
	struct span old = t->bytes.old;
	struct range string = word;
	bool is_used = false;

	while (string.from && word.from - string.from < SURROUNDINGS && old.data[string.from - 1])
		string.from--;
	string.to +=
		span_string(span_cut(old, word.to, min_size(old.len - word.to, SURROUNDINGS))).len;

	struct address_taken key = { .at = t->offset + string.from };
	for (size_t i = t->taken ? vec_first_from(t->taken, &key, addresses_order) : 0;
	     t->taken && i < t->taken->len && t->taken->at[i].at < t->offset + word.to; i++) {
		size_t at = t->taken->at[i].at - t->offset;
		struct span text = span_cut(old, at, string.to - at);
		bool is_own_name = at >= word.from && word.to == string.to &&
				   is_called(t->taken->at[i].function, span_range(old, word));
		bool is_printed = t->taken->at[i].before_trap ||
				  span_starts(t->taken->at[i].function, "__ockl_printf_");

		/* It is the address of a table that lies before the string. */
		if (at < word.from && holds_numbers(text))
			continue;
		if (!is_own_name && !is_printed && !reads_as_message(text))
			return false;
		is_used = true;
	}
	return is_used || reads_as_message(span_range(old, string));
}
