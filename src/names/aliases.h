/* What a job renames, and to what. */
#ifndef NAMES_ALIASES_H
#define NAMES_ALIASES_H

#include "base/ranges.h"
#include "base/terms.h"

/* Shorter words in a text hide nothing, and are more likely "a", "to" or "%ld" than a name. */
#define SHORTEST_WORD 3

/* Texts, each with an equally long one to take its place. Valid when zeroed. */
struct replacements {
	struct table from;
	VEC(struct span) to;
	struct arena text;
};

/* A text that it has already keeps its replacement. */
bool replacements_add(struct replacements *set, struct span from, struct span to,
		      struct error *err);
/* Empty if there is none. */
struct span replacements_find(const struct replacements *set, struct span from);
/* Overwrites `text` with its replacement. False if it has none. */
bool replacements_apply(const struct replacements *set, struct mut_span text);
void replacements_free(struct replacements *set);

/* Valid when zeroed. */
struct aliases {
	struct replacements identifiers, parts, records;
	/* The first identifiers are those of the parts. The others are known from the map: the
	 * capture was renamed before, and holds their aliases. */
	size_t identifiers_of_parts;
	struct terms renamed; /* the long identifiers and parts, as detect/renamed.h needs them */
};

/* Renames the parts of `core` in place. False if all stay. */
bool aliases_apply_to_core(const struct aliases *aliases, struct mut_span core);
/* What takes the place of a word in a text; empty if it stays. */
struct span aliases_for_word(const struct aliases *aliases, struct span word);
/* The same for every word of a text, and for long identifiers within words, in place. */
void aliases_apply_to_words(const struct aliases *aliases, struct mut_span out);
/* Whether the word is the "hip" of "gemm.hip", by which a path is known as a source file's. */
bool is_source_suffix(struct span text, struct range word);
void aliases_free(struct aliases *aliases);

#endif
