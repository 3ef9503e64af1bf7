#include "base/regex/outline.h"

#include "base/regex/tokens.h"
#include "base/regex/trigger.h"

/* Each level takes stack. */
#define DEPTH_MOST 32

struct walk {
	struct regex_reader reader;
	struct regex_token token; /* the last one read */
	unsigned depth;
	struct outline *outline;
	struct arena *text;
	struct error *err;
};

/* A piece of the pattern. Its triggers are the last ones in the outline. */
struct part {
	size_t first_trigger;
	unsigned rarity; /* of its most common trigger; 0 if it can match without any */
	size_t longest;
	struct byte_set leading;
};

static bool walk_alternatives(struct walk *w, struct part *part_ret);

static size_t bounded_sum(size_t a, size_t b)
{
	return a > UNBOUNDED - b ? UNBOUNDED : a + b;
}

static size_t bounded_product(size_t a, size_t b)
{
	return b && a > UNBOUNDED / b ? UNBOUNDED : a * b;
}

/* A sequence needs each of its pieces, so it keeps the triggers of the rarest. */
static void keep_rarer(struct walk *w, struct part *sequence, const struct part *piece)
{
	struct strings *triggers = &w->outline->triggers;
	size_t count = triggers->len - piece->first_trigger;

	triggers->len = piece->first_trigger;
	if (piece->rarity <= sequence->rarity)
		return;
	memmove(triggers->at + sequence->first_trigger, triggers->at + piece->first_trigger,
		count * sizeof *triggers->at);
	triggers->len = sequence->first_trigger + count;
	sequence->rarity = piece->rarity;
}

static bool end_row(struct walk *w, struct part *sequence, struct trigger *row)
{
	struct part piece = { .first_trigger = w->outline->triggers.len,
			      .rarity = trigger_rarity(row) };

	if (piece.rarity > sequence->rarity) {
		const char *spelled = trigger_spell(row, w->text, w->err);

		if (!spelled || !vec_push(&w->outline->triggers, w->err, spelled))
			return false;
		keep_rarer(w, sequence, &piece);
	}
	row->len = 0;
	return true;
}

static bool extend_row(struct walk *w, struct part *sequence, struct trigger *row)
{
	for (size_t i = 0; i < min_size(w->token.least, TRIGGER_LENGTH_MOST); i++) {
		if (row->len == TRIGGER_LENGTH_MOST && !end_row(w, sequence, row))
			return false;
		row->row[row->len++] = w->token.bytes;
	}
	return true;
}

/* In ab+c, the b that must be there ends one row and starts the next: "ab", then "bc". */
static bool walk_byte(struct walk *w, struct part *sequence, struct trigger *row, bool is_first)
{
	const struct regex_token *token = &w->token;
	bool varies = token->least != token->most;

	byte_set_join(&w->outline->alphabet, &token->bytes);
	w->outline->backtracks |= varies && token->most > 1;
	sequence->longest = bounded_sum(sequence->longest, token->most);
	if (is_first && token->most == UNBOUNDED)
		sequence->leading = token->bytes;
	if (!extend_row(w, sequence, row))
		return false;
	if (!varies && token->least <= TRIGGER_LENGTH_MOST)
		return true;
	return end_row(w, sequence, row) && extend_row(w, sequence, row);
}

static bool walk_group(struct walk *w, struct part *sequence, uint32_t outer_options, bool is_first)
{
	enum regex_group group = w->token.group;
	struct part inner;

	if (++w->depth > DEPTH_MOST) {
		w->outline->known = false;
		return true;
	}
	if (!walk_alternatives(w, &inner))
		return false;
	w->depth--;
	w->reader.options = outer_options;

	/* The token is the closing one, with the group's quantifier. */
	bool is_needed = w->token.least && group != GROUP_NEGATED;
	size_t longest = bounded_product(inner.longest, w->token.most);

	w->outline->backtracks |= w->token.most > 1;
	sequence->longest = bounded_sum(sequence->longest, longest);
	if (group == GROUP_BEHIND)
		w->outline->behind = bounded_sum(w->outline->behind, longest);
	if (is_first && is_needed && group == GROUP_PLAIN && !w->token.possessive)
		sequence->leading = inner.leading;
	inner.rarity = is_needed ? inner.rarity : 0;
	keep_rarer(w, sequence, &inner);
	return true;
}

static bool walk_sequence(struct walk *w, struct part *part_ret)
{
	struct trigger row = { .len = 0 };
	bool is_first = true, ok = true;

	*part_ret = (struct part){ .first_trigger = w->outline->triggers.len };
	while (ok && w->outline->known) {
		uint32_t options = w->reader.options;

		if (!regex_next(&w->reader, &w->token, w->err))
			return false;
		switch (w->token.type) {
		case REGEX_UNKNOWN:
			w->outline->known = false;
			break;
		case REGEX_BYTE:
			ok = walk_byte(w, part_ret, &row, is_first);
			break;
		case REGEX_OPEN:
			ok = end_row(w, part_ret, &row) &&
			     walk_group(w, part_ret, options, is_first);
			break;
		case REGEX_ASSERTION:
			break;
		case REGEX_OPTIONS:
			continue;
		case REGEX_OR:
		case REGEX_CLOSE:
		case REGEX_END:
			return end_row(w, part_ret, &row);
		}
		is_first = false;
	}
	return ok;
}

/* Any one of the alternatives may match, so it has the triggers of all. */
static bool walk_alternatives(struct walk *w, struct part *part_ret)
{
	if (!walk_sequence(w, part_ret))
		return false;
	while (w->outline->known && w->token.type == REGEX_OR) {
		struct part other;

		if (!walk_sequence(w, &other))
			return false;
		part_ret->rarity = (unsigned)min_size(part_ret->rarity, other.rarity);
		part_ret->longest = max_size(part_ret->longest, other.longest);
		part_ret->leading = (struct byte_set){ 0 };
	}
	return true;
}

bool outline_take(const char *source, struct arena *text, struct outline *outline_ret,
		  struct error *err)
{
	struct walk w = { .reader.at = source, .outline = outline_ret, .text = text, .err = err };
	struct part whole;

	*outline_ret = (struct outline){ .known = true };
	if (!walk_alternatives(&w, &whole))
		return false;
	if (!outline_ret->known) {
		outline_free(outline_ret);
		return true;
	}
	outline_ret->longest = whole.longest;
	/* \K moves the start that a callout sees, by which these are skipped. */
	if (!strstr(source, "\\K"))
		outline_ret->leading = whole.leading;
	if (whole.rarity < TRIGGER_RARITY_LEAST)
		outline_ret->triggers.len = 0;
	return true;
}

void outline_free(struct outline *outline)
{
	free(outline->triggers.at);
	*outline = (struct outline){ 0 };
}
