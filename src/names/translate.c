#include "names/translate.h"

#include "base/activity.h"
#include "names/aliases.h"
#include "names/name_parts.h"

/* The replayer's event list keeps so much of a name, and its trace lines more. */
#define SHORTEST_HEAD 37
/* A shorter hex number is more likely something else than the start of a file's hash. */
#define SHORTEST_HASH 8
/* Of a longer word, such as encoded data, the pieces are not looked up. */
#define LONGEST_COMPOUND 512
#define ELLIPSIS "\xe2\x80\xa6"

struct translation {
	struct dictionary *dictionary;
	struct span line;
	struct buf *out;
	bool in_name;   /* a demangled name has begun, and not ended */
	size_t nesting; /* of its brackets */
	struct error *err;
};

/* Prose puts U+2000 to U+207F, such as quotes and dashes, and U+0080 to U+00BF beside a name. */
static size_t punctuation_length(struct span text)
{
	if (!is_word_byte(text.data[0]))
		return 1;
	if (span_starts(text, "\xe2\x80") || span_starts(text, "\xe2\x81"))
		return min_size(3, text.len);
	return text.data[0] == 0xc2 ? min_size(2, text.len) : 0;
}

static struct span leading_word(struct span text)
{
	size_t len = 0;

	while (len < text.len && !punctuation_length(span_from(text, len)))
		len++;
	return span_cut(text, 0, len);
}

/* `text` lies in the output. */
static void overwrite(const struct translation *t, struct span text, size_t at, struct span with)
{
	mut_put(mut_from(mut_part(buf_mut(t->out), text), at),
		span_cut(with, 0, min_size(with.len, text.len - at)));
}

/* Where a name was cut: the other form of the identifier that starts with `start`. */
static struct span find_cut(const struct dictionary *d, struct span start, size_t whole_len)
{
	struct terms found = terms_starting(&d->names, start);

	vec_each(term, &found)
		if (term->from.len == whole_len)
			return term->to;
	return (struct span){ 0 };
}

/* Tools join names with underscores, as in "__device_stub__gemm" and "__profc_gemm". */
static void translate_compound(const struct translation *t, struct span word)
{
	const struct dictionary *d = t->dictionary;

	for (size_t from = 0; word.len <= LONGEST_COMPOUND && from < word.len; from++) {
		if (from && word.data[from - 1] != '_')
			continue;
		for (size_t to = word.len; to >= from + ALIAS_STEM; to--) {
			if (to < word.len && word.data[to] != '_')
				continue;

			struct span other = dictionary_find(d, span_cut(word, from, to - from));
			if (!other.len)
				continue;
			overwrite(t, word, from, other);
			from = to;
			break;
		}
	}
}

/* A piece of a mangled name does not parse, but its identifiers still follow their lengths. */
static void translate_fragment(const struct translation *t, struct span word)
{
	const struct dictionary *d = t->dictionary;

	for (size_t at = 0; at < word.len;) {
		size_t len = 0, start = at;

		while (word.data[at] != '0' && start < word.len && is_digit(word.data[start]) &&
		       len < word.len + KIB)
			len = 10 * len + (word.data[start++] - '0');

		struct span rest = span_from(word, start), other = { 0 };
		if (len && len <= rest.len)
			other = dictionary_find(d, span_cut(rest, 0, len));
		else if (len && rest.len >= SHORTEST_WORD)
			other = find_cut(d, rest, len);
		overwrite(t, word, start, other);
		at = other.len ? start + other.len : at + 1;
	}
}

/* Rewrites a word that is no identifier by itself. */
static bool translate_within(struct translation *t, struct span word)
{
	struct dictionary *d = t->dictionary;
	struct span name = span_from(word, span_find(word, span_of("_Z")));
	size_t known = 0;

	translate_compound(t, span_cut(word, 0, word.len - name.len));
	if (!name.len)
		return true;
	if (!part_identifiers(name, &d->identifiers, t->err))
		return false;
	if (d->identifiers.len && !d->identifiers.at[0].from) {
		translate_fragment(t, name);
		return true;
	}
	vec_each(r, &d->identifiers) {
		struct span identifier = span_range(name, *r);

		known += dictionary_find(d, identifier).len && identifier.len >= SHORTEST_WORD;
	}
	/* In a name that was not renamed, a short identifier is itself and no alias. */
	vec_each(r, &d->identifiers)
		if (!known && r->to - r->from >= SHORTEST_WORD && !d->outgoing)
			return true;
	vec_each(r, &d->identifiers) {
		struct span identifier = span_range(name, *r),
			    other = dictionary_find(d, identifier);

		overwrite(t, identifier, 0, other);
		if (!other.len)
			translate_compound(t, identifier);
	}
	return true;
}

/* One or two letters are a word of the text, or a register, unless they stand as a name does. */
static bool stands_as_name(const struct translation *t, struct span word)
{
	static const char *const befores[] = { "::",       "ernel ", "ernel: ", "ernel=", "name=",
					       "ariable ", "ymbol ", "'",       "\"",     "`" };
	static const char *const afters[] = { "::", "(", "<", ".kd", "+0x" };
	struct span before = span_cut(t->line, 0, word.data - t->line.data);
	struct span after = span_from(t->line, before.len + word.len);

	if (t->in_name || (!before.len && (!after.len || is_one_of(after.data[0], "\r\n"))))
		return true;
	for (size_t i = 0; i < COUNT_OF(afters); i++)
		if (span_starts(after, afters[i]))
			return true;
	for (size_t i = 0; i < COUNT_OF(befores); i++)
		if (span_ends(before, befores[i]))
			return !is_one_of(befores[i][0], "'\"`") || span_starts(after, befores[i]);
	return false;
}

static struct span last_out(const struct translation *t, size_t len)
{
	return span_from(buf_span(t->out), t->out->len - len);
}

/* Files that differed only in what was scrubbed have one new hash, and all of them are named. */
static bool put_hashes(struct translation *t, struct terms found, size_t len)
{
	/* A blob lies in a folder named after its first two digits. */
	if (t->out->len >= 3 && last_out(t, 3).data[2] == '/' &&
	    memcmp(last_out(t, 3).data, found.at->from.data, 2) == 0)
		overwrite(t, last_out(t, 3), 0, span_cut(found.at->to, 0, 2));
	vec_each(term, &found) {
		if (term != found.at && !buf_append(t->out, span_of("|"), t->err))
			return false;
		if (!buf_append(t->out, span_cut(term->to, 0, len), t->err))
			return false;
	}
	return true;
}

static bool put_word(struct translation *t, struct span word)
{
	struct span other = dictionary_find(t->dictionary, word);
	struct terms hashes = { 0 };

	if (other.len && (word.len >= SHORTEST_WORD || stands_as_name(t, word))) {
		t->in_name = true;
		return buf_append(t->out, other, t->err);
	}
	if (word.len >= SHORTEST_HASH)
		hashes = terms_starting(&t->dictionary->hashes, word);
	if (hashes.len)
		return put_hashes(t, hashes, word.len);
	return buf_append(t->out, word, t->err) && translate_within(t, last_out(t, word.len));
}

static bool ends_in(struct span text, struct span end)
{
	return text.len >= end.len && span_equal(span_from(text, text.len - end.len), end);
}

/* The start of an alias is like no other word, but that of a real name may be a whole one. */
static bool may_be_cut(const struct dictionary *d, struct span head, bool has_dots)
{
	if (dictionary_find(d, head).len)
		return false;
	if (d->outgoing)
		return has_dots ? head.len >= SHORTEST_HEAD : head.len == SHORTEST_HEAD;
	return head.len >= (has_dots || !span_starts(head, "_Z") ? ALIAS_STEM : SHORTEST_HEAD);
}

/* Takes "HEAD..." or "HEAD...TAIL" off `rest`, if that is a shortened name. It becomes the whole
 * name if only one fits, and else stays as short as it was. */
static bool put_shortened(struct translation *t, struct span *rest, bool *taken_ret)
{
	struct span head = leading_word(*rest), after = span_from(*rest, head.len);
	bool has_dots = span_starts(after, "...") || span_starts(after, ELLIPSIS);
	struct span dots = span_cut(after, 0, has_dots ? strlen("...") : 0);
	struct span tail = leading_word(span_from(after, dots.len));
	const struct term *first = NULL;
	bool is_unique = true, tails_agree = true;

	*taken_ret = false;
	if (!may_be_cut(t->dictionary, head, has_dots))
		return true;

	struct terms found = terms_starting(&t->dictionary->names, head);
	vec_each(term, &found) {
		if (term->from.len == head.len)
			return true;
		if (!ends_in(span_from(term->from, head.len), tail))
			continue;
		is_unique = !first;
		first = first ? first : term;
		tails_agree &= ends_in(term->to, span_from(first->to, first->to.len - tail.len));
	}
	if (!first)
		return true;
	*taken_ret = true;
	*rest = span_from(after, dots.len + tail.len);
	if (is_unique)
		return buf_append(t->out, first->to, t->err);
	if (tails_agree || t->dictionary->outgoing)
		tail = span_from(first->to, first->to.len - tail.len);
	return buf_append(t->out, span_cut(first->to, 0, head.len), t->err) &&
	       buf_append(t->out, dots, t->err) && buf_append(t->out, tail, t->err);
}

static void pass_punctuation(struct translation *t, unsigned c)
{
	if (t->in_name && is_one_of(c, "<("))
		t->nesting++;
	else if (t->nesting && is_one_of(c, ">)"))
		t->nesting--;
	else if (!t->nesting && c != ':')
		t->in_name = false;
}

/* Takes one word or one mark off `rest`. */
static bool step(struct translation *t, struct span *rest)
{
	struct span mark = span_cut(*rest, 0, punctuation_length(*rest));
	bool taken;

	if (mark.len) {
		pass_punctuation(t, mark.data[0]);
		*rest = span_from(*rest, mark.len);
		return buf_append(t->out, mark, t->err);
	}
	if (!put_shortened(t, rest, &taken))
		return false;
	if (taken)
		return true;

	struct span word = leading_word(*rest);
	*rest = span_from(*rest, word.len);
	return put_word(t, word);
}

/* A terminal's colour code ends in a letter, which is no part of the word after it. */
static size_t colour_length(struct span text)
{
	size_t len = strlen("\033[");

	if (!span_starts(text, "\033["))
		return 0;
	while (len < text.len && is_one_of(text.data[len], "0123456789;"))
		len++;
	return min_size(len + 1, text.len);
}

bool translate_line(struct dictionary *dictionary, struct span line, struct buf *out,
		    struct error *err)
{
	struct translation t = { .dictionary = dictionary, .line = line, .out = out, .err = err };

	for (struct span rest = line; rest.len;) {
		struct span colour = span_cut(rest, 0, colour_length(rest));

		rest = span_from(rest, colour.len);
		if (!activity_continue(err))
			return false;
		if (!(colour.len ? buf_append(out, colour, err) : step(&t, &rest)))
			return false;
	}
	return true;
}
