/* Where a log must end under --until: at that event, or at the end of the stream captures that are
 * open there. */
#include "compare/session.h"

/* The begin or the end of a stream capture. */
struct bracket {
	uint64_t stream, sequence;
	bool opens;
};

struct brackets {
	struct bracket *at;
	size_t len, cap;
};

static bool add_bracket(void *brackets, const struct record *record, struct error *err)
{
	enum effect effect = record_stream_capture(record);
	struct bracket bracket = { .sequence = record_sequence(record->bytes),
				   .opens = effect == EFFECT_BEGIN_CAPTURE };

	if (effect == EFFECT_IGNORED || !record_number(record, FIELD_STREAM, &bracket.stream))
		return true;
	return vec_push((struct brackets *)brackets, err, bracket);
}

static int by_stream_and_sequence(const void *a, const void *b)
{
	const struct bracket *x = a, *y = b;

	return x->stream == y->stream ? order_of(x->sequence, y->sequence)
				      : order_of(x->stream, y->stream);
}

/* Adds the sequence numbers after which some stream is still being captured. */
static bool add_open_ranges(const struct brackets *brackets, uint64_t last_of_log,
			    struct ranges *open, struct error *err)
{
	size_t depth = 0;

	for (size_t i = 0; i < brackets->len; i++) {
		const struct bracket *b = &brackets->at[i];
		bool is_last = i + 1 == brackets->len || b[1].stream != b->stream;
		uint64_t until = is_last ? max_size(last_of_log, b->sequence) : b[1].sequence;

		depth = b->opens ? depth + 1 : depth - min_size(depth, 1);
		if (depth && !ranges_add(open, b->sequence, until - b->sequence, err))
			return false;
		if (is_last)
			depth = 0;
	}
	return true;
}

bool find_cut(const struct events *events, uint64_t until, uint64_t *last_ret, struct error *err)
{
	struct brackets brackets = { 0 };
	struct record_visitor visitor = { .each = add_bracket,
					  .context = &brackets,
					  .omits_arguments = true };
	struct ranges open = { 0 };
	bool ok = log_decode(events, visitor, err);

	vec_sort(&brackets, by_stream_and_sequence);
	ok = ok && add_open_ranges(&brackets, events->last_sequence, &open, err);
	ranges_join(&open);
	*last_ret = until;
	vec_each(range, &open)
		if (range->from <= *last_ret && *last_ret < range->to)
			*last_ret = range->to;
	free(brackets.at);
	free(open.at);
	return ok;
}
