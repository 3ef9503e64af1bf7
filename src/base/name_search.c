#include "base/name_search.h"

#include "base/demangle.h"
#include "base/mangled.h"
#include "base/word.h"

#include <strings.h>

#define NUL ((struct span){ .data = (const uint8_t *)"", .len = 1 })
/* Words of a demangled name that are no identifiers. */
#define CXX_WORDS "void std anonymous namespace operator lambda const "

static bool add_identifiers(struct readable_name *name, struct span mangled, struct span between,
			    struct error *err)
{
	vec_each(identifier, &name->identifiers)
		if ((name->text.len && !buf_append(&name->text, between, err)) ||
		    !buf_append(&name->text, span_range(mangled, *identifier), err))
			return false;
	return true;
}

/* Where the grammar fails, the identifiers still follow their lengths. The last may be cut. */
static bool guess_identifiers(struct span mangled, struct ranges *identifiers, struct error *err)
{
	size_t at = identifiers->len ? identifiers->at[identifiers->len - 1].to : 0;

	while (at < mangled.len) {
		size_t len = 0;

		while (at < mangled.len && is_digit(mangled.data[at]) && len < mangled.len)
			len = 10 * len + (mangled.data[at++] - '0');
		/* As in "Li128E" and "S1_", most numbers are no lengths. So the next one is looked
		 * for within this identifier too. */
		if (!ranges_add(identifiers, at, min_size(min_size(len, KIB), mangled.len - at),
				err))
			return false;
		at++;
	}
	return true;
}

static bool sketch(struct readable_name *name, struct span mangled, struct error *err)
{
	bool parses;

	name->text.len = 0;
	if (!mangled_qualified_name(mangled, &name->identifiers, err) ||
	    !add_identifiers(name, mangled, span_of("::"), err) ||
	    !mangled_identifiers(mangled, &name->identifiers, &parses, err))
		return false;
	/* This is a name in a note together with the MessagePack code that follows it. */
	if (!parses && mangled.data[mangled.len - 1] >= 0x80) {
		name->text.len = 0;
		return true;
	}
	if (!parses && !guess_identifiers(span_cut(mangled, 0, min_size(mangled.len, 64 * KIB)),
					  &name->identifiers, err))
		return false;
	return add_identifiers(name, mangled, NUL, err);
}

bool readable_name_set(struct readable_name *name, struct span mangled, struct error *err)
{
	name->text.len = 0;
	name->is_demangled = false;
	if (!span_starts(mangled, "_Z"))
		return true;
	if (!demangle(mangled, &name->text, err))
		return false;
	name->is_demangled = !span_equal(buf_span(&name->text), mangled);
	return name->is_demangled || sketch(name, mangled, err);
}

static bool holds_in_any_case(struct span text, struct span word)
{
	for (size_t at = 0; span_holds(text, at, word.len); at++)
		if (strncasecmp((const char *)text.data + at, (const char *)word.data, word.len) ==
		    0)
			return true;
	return false;
}

/* Leaves out what is syntax of the pattern, as in "\\w", "(?i)", "[a-z]" and "{2}". */
static bool next_plain_word(struct span source, struct range *word)
{
	while (word_next(source, word)) {
		struct span before = span_cut(source, 0, word->from);
		const uint8_t *open = memrchr(before.data, '[', before.len);
		bool is_in_class = open && !span_has(span_from(before, open - before.data), "]");

		word->from += span_ends(before, "\\");
		/* The last character is optional, or the anchor. */
		if (source.data[word->to - 1] == '$' ||
		    (word->to < source.len && is_one_of(source.data[word->to], "?*")))
			word->to -= word->to - word->from > 1;
		if (word->to - word->from > 1 && !is_in_class && !span_ends(before, "(?") &&
		    !is_digit(source.data[word->from]) &&
		    !word_is_listed(span_range(source, *word), CXX_WORDS))
			return true;
	}
	return false;
}

/* Types such as float, which follow the first bracket, are single letters in a mangled name. */
static bool alternative_may_fit(struct span text, struct span source)
{
	size_t bracket = min_size(span_find_byte(source, '<'), span_find(source, span_of("\\(")));
	bool has_any = false;

	for (struct range word = { 0 }; next_plain_word(source, &word); has_any = true) {
		if (has_any && word.from > bracket)
			break;
		if (!holds_in_any_case(text, span_range(source, word)))
			return false;
	}
	return has_any;
}

bool readable_name_may_fit(const struct readable_name *name, const struct pattern *pattern)
{
	struct span source = span_of(pattern->source);

	if (name->is_demangled || !name->text.len)
		return false;
	while (source.len) {
		struct span alternative = span_cut(source, 0, span_find_byte(source, '|'));

		if ((span_has(alternative, "::") || span_has(alternative, "<") ||
		     span_has(alternative, "\\(") || span_has(alternative, "void ")) &&
		    alternative_may_fit(buf_span(&name->text), alternative))
			return true;
		source = span_from(source, min_size(alternative.len + 1, source.len));
	}
	return false;
}

void readable_name_free(struct readable_name *name)
{
	buf_free(&name->text);
	free(name->identifiers.at);
}
