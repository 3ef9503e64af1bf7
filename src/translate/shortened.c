#include "translate/shortened.h"

#include "translate/log_syntax.h"

/* The replayer's event list keeps so much of a name, and its trace lines more. */
#define SHORTEST_HEAD 37

/* Names a head, by the names that start with it, and the length of a tail. */
struct shape {
	const struct term *first;
	size_t head_len, tail_len;
};

/* The start of an alias is like no other word, but that of a real name may be a whole one. */
static bool may_be_cut(const struct dictionary *d, struct span head, bool has_dots)
{
	size_t least = has_dots || !span_starts(head, "_Z") ? stem_length(head) : SHORTEST_HEAD;

	if (d->outgoing)
		return has_dots ? head.len >= SHORTEST_HEAD : head.len == SHORTEST_HEAD;
	return head.len >= least;
}

static struct span last_bytes(struct span text, size_t len)
{
	return span_from(text, text.len - len);
}

static bool make_key(struct shortened_names *known, struct shape shape, struct span tail,
		     struct error *err)
{
	known->key.len = 0;
	return buf_append(&known->key, SPAN_OF_OBJECT(shape), err) &&
	       buf_append(&known->key, tail, err);
}

static bool add_name(struct shortened_names *known, struct shape shape, const struct term *name,
		     struct error *err)
{
	struct fitting_names new = { .first = name, .is_unique = true, .tails_agree = true };
	size_t number;

	if (!make_key(known, shape, last_bytes(name->text, shape.tail_len), err) ||
	    !table_add(&known->keys, buf_span(&known->key), &number, err))
		return false;
	if (number == known->fitting.len)
		return vec_push(&known->fitting, err, new);

	struct fitting_names *fitting = &known->fitting.at[number];
	fitting->is_unique = false;
	fitting->tails_agree &= span_equal(last_bytes(fitting->first->other, shape.tail_len),
					   last_bytes(name->other, shape.tail_len));
	return true;
}

/* `names` start with the head. Leaves *fitting_ret alone if none has the tail. */
static bool find_fitting(struct shortened_names *known, struct term_run names, size_t head_len,
			 struct span tail, struct fitting_names *fitting_ret, struct error *err)
{
	struct shape shape = { .first = names.at, .head_len = head_len, .tail_len = tail.len };

	if (!table_has(&known->sorted, SPAN_OF_OBJECT(shape)))
		vec_each(name, &names)
			if (name->text.len >= head_len + tail.len &&
			    !add_name(known, shape, name, err))
				return false;
	if (!table_insert(&known->sorted, SPAN_OF_OBJECT(shape), err) ||
	    !make_key(known, shape, tail, err))
		return false;

	size_t number = table_find(&known->keys, buf_span(&known->key));
	if (number != NOT_IN_TABLE)
		*fitting_ret = known->fitting.at[number];
	return true;
}

bool translate_shortened(const struct dictionary *dictionary, struct shortened_names *known,
			 struct log_line *line, size_t *at, struct error *err)
{
	struct span head = leading_word(line_after(line, *at)),
		    after = line_after(line, *at + head.len);
	bool has_dots = span_starts(after, "...") || span_starts(after, ELLIPSIS);
	size_t dots = has_dots ? strlen("...") : 0;
	struct span tail = leading_word(span_from(after, dots));
	struct range place = { .from = *at, .to = *at + head.len + dots + tail.len };
	struct fitting_names fitting = { 0 };
	struct term_run names = { 0 };

	if (may_be_cut(dictionary, head, has_dots))
		names = terms_starting(&dictionary->names, head);
	if (!names.len || names.at->text.len == head.len)
		return true;
	if (!find_fitting(known, names, head.len, tail, &fitting, err))
		return false;
	if (!fitting.first)
		return true;
	*at = place.to;
	if (fitting.is_unique)
		return line_expand(line, place, fitting.first->other, err);
	line_put(line, place.from, span_cut(fitting.first->other, 0, head.len));
	if (fitting.tails_agree || dictionary->outgoing)
		line_put(line, place.to - tail.len, last_bytes(fitting.first->other, tail.len));
	return true;
}

void shortened_names_free(struct shortened_names *known)
{
	table_free(&known->sorted);
	table_free(&known->keys);
	free(known->fitting.at);
	buf_free(&known->key);
}
