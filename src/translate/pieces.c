#include "translate/pieces.h"

#include "base/activity.h"
#include "base/word.h"
#include "detect/mask.h"
#include "translate/log_syntax.h"

/* So much of a word is searched for the start or the end of an identifier. */
#define LONGEST_PIECE KIB

struct piece_search {
	const struct dictionary *dictionary;
	struct wrapped_names *wrapped;
	struct log_line *line;
	struct error *err;
};

/* `start` begins one or more identifiers, and its last bytes stand at `place`. If they are several,
 * the alias of one could mislead, so a real name is masked. */
static void put_start(const struct piece_search *s, struct span start, struct range place)
{
	struct term_run fitting = terms_starting(&s->dictionary->identifiers, start);
	size_t len = place.to - place.from;

	if (fitting.len == 1)
		line_put(s->line, place.from, span_cut(fitting.at->other, start.len - len, len));
	else if (s->dictionary->outgoing)
		line_fill(s->line, place, MASK);
}

/* "memory" in a sentence is no sign of an identifier "memory_pool". */
static bool is_cut_short(struct span piece, struct span after)
{
	if (!after.len)
		return true;
	if (is_alnum(after.data[0]) || after.data[0] == '_')
		return false;
	if (looks_like_code(piece) || span_starts(after, ".."))
		return true;
	if (after.data[0] == ' ')
		return after.len == 1 || !is_letter(after.data[1]);
	return !is_one_of(after.data[0], ".,;:!?)-/");
}

static void translate_starts(const struct piece_search *s)
{
	const struct terms *identifiers = &s->dictionary->identifiers;

	for (size_t at = 0, len; terms_next_head(identifiers, s->line->original, &at); at += len) {
		struct span rest = line_after(s->line, at);

		len = 1;
		if (line_is_settled(s->line, at))
			continue;

		const struct term *whole = terms_longest(identifiers, rest);
		struct span start = span_cut(rest, 0, terms_shared(identifiers, rest));
		/* Half of a character may be shared. */
		while (start.len < rest.len && start.len > 1 &&
		       (rest.data[start.len] & 0xc0) == 0x80)
			start.len--;

		bool is_cut = (!whole || start.len > whole->text.len) &&
			      is_cut_short(start, span_from(rest, start.len));
		if (!is_cut && !whole)
			continue;
		len = is_cut ? start.len : whole->text.len;
		/* "\nblocks" in JSON is a newline and a word, which an alias for "nblocks" would
		 * break. */
		if (s->dictionary->outgoing && at && escape_length(s->line->original, at - 1) &&
		    is_one_of(rest.data[0], "nrt"))
			line_fill(s->line, (struct range){ .from = at + 1, .to = at + len }, MASK);
		else if (is_cut)
			put_start(s, start, (struct range){ .from = at, .to = at + len });
		else
			line_put(s->line, at, whole->other);
	}
}

static bool may_go_on(struct span after)
{
	return ends_cell(span_from(after, span_starts(after, "-") || span_starts(after, "\\"))) ||
	       span_starts(after, "\\n") || span_starts(after, "#012") ||
	       span_starts(after, "\033");
}

/* Remembers `start` if a longer identifier begins with it. */
static bool note_wrapped(const struct piece_search *s, struct span start)
{
	struct term_run fitting = terms_starting(&s->dictionary->identifiers, start);
	struct wrapped_names *wrapped = s->wrapped;

	if (!fitting.len || fitting.at[fitting.len - 1].text.len == start.len)
		return false;
	wrapped->ring[wrapped->count++ % WRAPPED_MOST] =
		(struct wrapped_name){ .start = span_cut(fitting.at->text, 0, start.len),
				       .line = wrapped->line };
	return true;
}

/* The identifier may begin within the word, as in a mangled name. */
static void note_wrapped_in(const struct piece_search *s, struct span word)
{
	for (size_t at = word.len - min_size(word.len, LONGEST_PIECE); at < word.len; at++)
		if ((!at || !is_letter(word.data[at - 1])) && note_wrapped(s, span_from(word, at)))
			return;
}

static bool continue_wrapped(const struct piece_search *s, struct span start, struct range word)
{
	const struct terms *identifiers = &s->dictionary->identifiers;
	struct buf *joined = &s->wrapped->scratch;

	joined->len = 0;
	if (!buf_append(joined, start, s->err) ||
	    !buf_append(joined, span_range(s->line->original, word), s->err))
		return false;

	const struct term *whole = terms_longest(identifiers, buf_span(joined));
	bool wraps_again =
		may_go_on(line_after(s->line, word.to)) && note_wrapped(s, buf_span(joined));
	if (wraps_again && joined->len >= SHORTEST_PIECE)
		put_start(s, buf_span(joined), word);
	else if (whole && whole->text.len > start.len)
		line_put(s->line, word.from, span_from(whole->other, start.len));
	return true;
}

/* As in "...gemm_forward". The end of an alias is filler, so it is only masked. */
static bool mask_end(const struct piece_search *s, struct range word)
{
	struct span before = line_before(s->line, word.from),
		    text = span_range(s->line->original, word);
	struct buf *backwards = &s->wrapped->scratch;

	if (line_is_settled(s->line, word.from))
		return true;
	if (!span_ends(before, "..") && !span_ends(before, ELLIPSIS) &&
	    (before.len || !looks_like_code(text)))
		return true;
	text.len = min_size(text.len, LONGEST_PIECE);
	if (!buf_reset(backwards, text.len, s->err))
		return false;
	reverse_copy(text, backwards->data);
	for (size_t len = text.len; len >= SHORTEST_PIECE; len--) {
		if (terms_starting(&s->dictionary->backwards,
				   span_from(buf_span(backwards), text.len - len))
			    .len) {
			line_fill(s->line,
				  (struct range){ .from = word.from, .to = word.from + len }, MASK);
			break;
		}
	}
	return true;
}

static bool take_word(const struct piece_search *s, struct range word)
{
	const struct wrapped_names earlier = *s->wrapped;
	/* An alias that was cut short has been replaced by its whole name. */
	bool is_finished = !s->dictionary->outgoing && line_is_settled(s->line, word.to - 1);

	for (size_t i = 0; i < min_size(earlier.count, WRAPPED_MOST); i++)
		if (earlier.ring[i].line + 1 >= earlier.line &&
		    !continue_wrapped(s, earlier.ring[i].start, word))
			return false;
	if (!is_finished && may_go_on(line_after(s->line, word.to)))
		note_wrapped_in(s, span_range(s->line->original, word));
	return true;
}

typedef bool word_step(const struct piece_search *s, struct range word);

static bool each_word(const struct piece_search *s, word_step *step)
{
	for (size_t at = 0; at < s->line->original.len;) {
		struct span rest = line_after(s->line, at);
		struct range word = { .from = at, .to = at + leading_word(rest).len };

		if (word.to > word.from && !(activity_continue(s->err) && step(s, word)))
			return false;
		at = word.to + mark_length(rest);
	}
	return true;
}

bool translate_pieces(const struct dictionary *dictionary, struct wrapped_names *wrapped,
		      struct log_line *line, struct error *err)
{
	struct piece_search s = {
		.dictionary = dictionary, .wrapped = wrapped, .line = line, .err = err
	};

	wrapped->line++;
	if (!each_word(&s, take_word))
		return false;
	translate_starts(&s);
	return !dictionary->outgoing || each_word(&s, mask_end);
}

void wrapped_names_free(struct wrapped_names *wrapped)
{
	buf_free(&wrapped->scratch);
}
