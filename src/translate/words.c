#include "base/activity.h"
#include "base/text.h"
#include "names/aliases.h"
#include "names/name_parts.h"
#include "translate/log_syntax.h"
#include "translate/translate.h"

/* A shorter hex number is more likely something else than the start of a file's hash. */
#define SHORTEST_HASH 8
/* If more identifiers start alike, translate_pieces masks the one that is cut. */
#define CUT_CANDIDATES_MOST 64

struct word_walk {
	struct translator *translator;
	const struct dictionary *dictionary;
	struct log_line *line;
	bool in_name;   /* a demangled name has begun, and not ended */
	size_t nesting; /* of its brackets */
	struct error *err;
};

static size_t offset_of(const struct word_walk *w, struct span part)
{
	return part.data - w->line->original.data;
}

/* Translates `text` by the start of `other`, unless that is empty. */
static void put(const struct word_walk *w, struct span text, struct span other)
{
	line_put(w->line, offset_of(w, text), span_cut(other, 0, min_size(other.len, text.len)));
}

/* Where a name was cut: the other form of the identifier that starts with `start`. */
static struct span find_cut(const struct dictionary *d, struct span start, size_t whole_len)
{
	struct term_run found = terms_starting(&d->names, start);

	found.len = min_size(found.len, CUT_CANDIDATES_MOST);
	vec_each(term, &found)
		if (term->text.len == whole_len)
			return term->other;
	return (struct span){ 0 };
}

/* A type's name or a piece of a mangled name does not parse, but its identifiers still follow their
 * lengths. */
static void translate_fragment(const struct word_walk *w, struct span word, size_t shortest)
{
	for (size_t at = 0; at < word.len;) {
		size_t len = 0, start = at;

		while (word.data[at] != '0' && start < word.len && is_digit(word.data[start]) &&
		       len < word.len + KIB)
			len = 10 * len + (word.data[start++] - '0');

		struct span rest = span_from(word, start), other = { 0 };
		if (len >= shortest && len <= rest.len)
			other = dictionary_find(w->dictionary, span_cut(rest, 0, len));
		else if (len > rest.len && rest.len >= SHORTEST_WORD)
			other = find_cut(w->dictionary, rest, len);
		put(w, rest, other);
		at = other.len ? start + other.len : at + 1;
	}
}

static bool translate_mangled(const struct word_walk *w, struct span name)
{
	const struct dictionary *d = w->dictionary;
	struct ranges *identifiers = &w->translator->identifiers;
	bool has_long = false, knows_long = false;

	if (!part_identifiers(name, identifiers, w->err))
		return false;
	/* It does not parse, and so is one identifier if it is whole. */
	if (identifiers->len && !identifiers->at[0].from) {
		put(w, name, dictionary_find(d, name));
		translate_fragment(w, name, 1);
		return true;
	}
	vec_each(r, identifiers) {
		has_long |= r->to - r->from >= SHORTEST_WORD;
		knows_long |= r->to - r->from >= SHORTEST_WORD &&
			      dictionary_find(d, span_range(name, *r)).len;
	}
	/* In a name that was not renamed, a short identifier is itself and no alias. */
	if (has_long && !knows_long && !d->outgoing)
		return true;
	vec_each(r, identifiers)
		put(w, span_range(name, *r), dictionary_find(d, span_range(name, *r)));
	return true;
}

/* The 3 of "0x3add0" is no length. */
static bool is_number(struct span word)
{
	size_t at = span_starts(word, "0x") ? 2 : 0;

	while (at < word.len && hex_value(word.data[at]) >= 0)
		at++;
	return at == word.len;
}

/* For a word that is no identifier by itself. */
static bool translate_within(const struct word_walk *w, struct span word)
{
	struct span name = span_from(word, span_find(word, span_of("_Z")));

	if (!is_number(word))
		translate_fragment(w, span_cut(word, 0, word.len - name.len), SHORTEST_WORD);
	return !name.len || translate_mangled(w, name);
}

/* Files that differed only in what was scrubbed have one new hash, and all of them are named. */
static bool put_hashes(const struct word_walk *w, struct range place, struct term_run found)
{
	struct span before = line_before(w->line, place.from);

	/* A blob lies in a folder named after its first two digits. */
	if (before.len >= 3 && span_ends(before, "/") &&
	    memcmp(before.data + before.len - 3, found.at->text.data, 2) == 0)
		line_put(w->line, place.from - 3, span_cut(found.at->other, 0, 2));
	vec_each(term, &found)
		if ((term != found.at && !line_expand(w->line, place, span_of("|"), w->err)) ||
		    !line_expand(w->line, place, span_cut(term->other, 0, place.to - place.from),
				 w->err))
			return false;
	return true;
}

static bool is_name_here(const struct word_walk *w, struct range place)
{
	struct span word = span_range(w->line->original, place);

	/* One or two bytes may be a register, such as "v2". */
	if (word.len >= SHORTEST_PIECE || (word.len >= SHORTEST_WORD && looks_like_code(word)))
		return true;
	return w->in_name || stands_as_name(line_before(w->line, place.from), word,
					    line_after(w->line, place.to));
}

static bool translate_word(struct word_walk *w, struct range place)
{
	struct span word = span_range(w->line->original, place);
	struct span other = dictionary_find(w->dictionary, word);
	struct term_run hashes = { 0 };

	if (other.len && is_name_here(w, place)) {
		w->in_name = true;
		put(w, word, other);
		return true;
	}
	if (word.len >= SHORTEST_HASH && !line_is_settled(w->line, place.from))
		hashes = terms_starting(&w->dictionary->hashes, word);
	return hashes.len ? put_hashes(w, place, hashes) : translate_within(w, word);
}

static void pass_mark(struct word_walk *w, unsigned c)
{
	if (w->in_name && is_one_of(c, "<("))
		w->nesting++;
	else if (w->nesting && is_one_of(c, ">)"))
		w->nesting--;
	else if (!w->nesting && c != ':' && c != '\033')
		w->in_name = false;
}

/* Steps *at past one word or one mark. */
static bool step(struct word_walk *w, size_t *at)
{
	struct span rest = line_after(w->line, *at);
	struct range word = { .from = *at, .to = *at + leading_word(rest).len };

	if (word.from == word.to) {
		pass_mark(w, rest.data[0]);
		*at += mark_length(rest);
		return true;
	}
	if (!line_is_settled(w->line, *at) &&
	    !translate_shortened(w->dictionary, &w->translator->shortened, w->line, at, w->err))
		return false;
	if (*at != word.from)
		return true;
	*at = word.to;
	return translate_word(w, word);
}

bool translate_words(struct translator *translator, struct error *err)
{
	struct word_walk w = { .translator = translator,
			       .dictionary = &translator->dictionary,
			       .line = &translator->line,
			       .err = err };

	for (size_t at = 0; at < w.line->original.len;)
		if (!activity_continue(err) || !step(&w, &at))
			return false;
	return true;
}
