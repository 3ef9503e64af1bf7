#include "names/messages.h"

#include "base/mangled.h"
#include "code/bounds.h"
#include "detect/detect.h"
#include "detect/mask.h"
#include "detect/path_names.h"
#include "names/name_parts.h"

/* So much of a string on either side of the word is looked at. */
#define REACH 512

struct message_test {
	struct span bytes;
	struct range word, string;
	size_t start; /* of the object that holds the word; a table may come before it */
	bool is_variable;
	struct taken_addresses addresses;
	struct ranges identifiers;
	struct error *err;
};

static bool is_format(struct span text)
{
	for (size_t at = 0; at < text.len; at++)
		if (conversion_length(span_from(text, at)))
			return true;
	return span_ends(text, "\n");
}

static bool has_several_words(struct span text)
{
	struct range first = { 0 };

	if (!word_next(text, &first))
		return false;

	struct span rest = span_from(text, first.to);
	return word_first(span_from(rest, span_find_byte(rest, ' '))).len != 0;
}

/* Other signatures have a return type, and so several words. */
static bool is_signature(struct span text)
{
	return span_has(text, "(") && span_ends(text, ")") && span_has(text, "::");
}

static bool is_message(struct span text)
{
	return has_several_words(text) || is_format(text) || is_signature(text) ||
	       has_source_suffix(text);
}

static bool is_text(struct span bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		if (bytes.data[i] < ' ' && !is_one_of(bytes.data[i], "\t\n\r"))
			return false;
	return is_utf8(bytes);
}

/* Whether the word is all that __func__ gives in that function. */
static bool is_name_of(struct message_test *t, struct span function, bool *is_ret)
{
	struct span name = word_first(symbol_core(function));

	if (!mangled_qualified_name(name, &t->identifiers, t->err))
		return false;
	if (t->identifiers.len)
		name = span_range(name, t->identifiers.at[t->identifiers.len - 1]);
	*is_ret = !t->is_variable && t->word.to == t->string.to &&
		  span_equal(name, span_range(t->bytes, t->word));
	return true;
}

/* An optimizer moves __func__ out of its function: into one that inlines it, or into the one that
 * reports the error, and on into printf. Before a trap, no result depends on a string. */
static bool is_only_printed(struct taken_address address)
{
	return address.before_trap || span_starts(address.function, "__ockl_printf_");
}

/* A linker stores equal strings once, and one as the end of another. So the string must be a
 * message from each address at which the program starts to read it. */
static bool test_addresses(struct message_test *t, bool *is_ret)
{
	size_t passed = SIZE_MAX;

	*is_ret = true;
	for (size_t i = 0; *is_ret && i < t->addresses.len; i++) {
		struct taken_address address = t->addresses.at[i];
		struct span text = span_range(t->bytes, (struct range){ address.at, t->string.to });

		if (address.at == passed || (address.at < t->start && !is_text(text)) ||
		    is_message(text))
			passed = address.at;
		else if (is_only_printed(address) && !t->is_variable)
			continue;
		else if (address.at < t->word.from)
			*is_ret = false;
		else if (!is_name_of(t, address.function, is_ret))
			return false;
	}
	return true;
}

static bool find_addresses(struct message_test *t, const struct region_map *map)
{
	struct range before_end = { .from = t->string.from, .to = t->word.to };
	struct bounds bounds = { 0 };

	if (map && map->bounds && !map->bounds(map->context, t->word.from, &bounds))
		return false;
	t->start = max_size(t->string.from, bounds.range.from);
	if (map && map->addresses && !map->addresses(map->context, before_end, &t->addresses))
		return false;
	/* If no use of it is known, anything may read it from its start. */
	return (t->addresses.len && t->addresses.at[t->addresses.len - 1].at >= t->start) ||
	       vec_push(&t->addresses, t->err, (struct taken_address){ .at = t->start });
}

bool is_in_message(const struct region *region, struct range word, bool *is_ret, struct error *err)
{
	struct message_test t = {
		.bytes = region->bytes, .word = word, .string = word, .err = err
	};

	while (t.string.from && word.from - t.string.from < REACH &&
	       t.bytes.data[t.string.from - 1])
		t.string.from--;
	while (t.string.to < t.bytes.len && t.string.to - word.to < REACH &&
	       t.bytes.data[t.string.to])
		t.string.to++;

	bool ok = region_has_variable(region, word, &t.is_variable) &&
		  find_addresses(&t, region->map) && test_addresses(&t, is_ret);
	free(t.addresses.at);
	free(t.identifiers.at);
	return ok;
}
