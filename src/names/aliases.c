#include "names/aliases.h"

#include "code/vocabulary.h"
#include "detect/path_names.h"
#include "detect/renamed.h"
#include "names/name_parts.h"

bool replacements_add(struct replacements *set, struct span from, struct span to, struct error *err)
{
	char *copy = arena_copy(&set->text, to, err);
	size_t number;

	if (!copy || !table_add(&set->from, from, &number, err))
		return false;
	if (number < set->to.len)
		return true;
	return vec_push(&set->to, err, (struct span){ .data = (uint8_t *)copy, .len = to.len });
}

struct span replacements_find(const struct replacements *set, struct span from)
{
	size_t number = table_find(&set->from, from);

	return number == NOT_IN_TABLE ? (struct span){ 0 } : set->to.at[number];
}

void replacements_free(struct replacements *set)
{
	table_free(&set->from);
	free(set->to.at);
	arena_free(&set->text);
}

bool replacements_apply(const struct replacements *set, struct mut_span text)
{
	struct span alias = replacements_find(set, mut_view(text));

	mut_put(text, alias);
	return alias.len != 0;
}

bool aliases_apply_to_core(const struct aliases *aliases, struct mut_span core)
{
	bool changed = false;

	/* Nearly every core is one part, and this spares looking at each of its bytes. */
	if (replacements_apply(&aliases->parts, core))
		return true;
	for (struct range part = { 0 }; core_next_part(mut_view(core), &part);)
		changed |= replacements_apply(&aliases->parts, mut_range(core, part));
	return changed;
}

struct span aliases_for_word(const struct aliases *aliases, struct span word)
{
	if (word.len < SHORTEST_WORD)
		return (struct span){ 0 };
	return replacements_find(span_starts(word, "_Z") ? &aliases->parts : &aliases->identifiers,
				 word);
}

bool is_source_suffix(struct span text, struct range word)
{
	return source_suffix_length(span_cut(text, 0, word.to)) == word.to - word.from + 1;
}

void aliases_apply_to_words(const struct aliases *aliases, struct mut_span out)
{
	struct span text = mut_view(out);

	for (struct range word = { 0 }; word_next(text, &word);) {
		struct span alias = aliases_for_word(aliases, span_range(text, word));

		if (alias.len && !is_source_suffix(text, word))
			mut_put(mut_range(out, word), alias);
	}

	const struct term *term;
	for (struct range place = { 0 }; (term = renamed_next(&aliases->renamed, text, &place));)
		if (!is_format_term(term_around(text, place)))
			mut_put(mut_range(out, place), term->other);
}

void aliases_free(struct aliases *aliases)
{
	replacements_free(&aliases->identifiers);
	replacements_free(&aliases->parts);
	replacements_free(&aliases->records);
	terms_free(&aliases->renamed);
	*aliases = (struct aliases){ 0 };
}
