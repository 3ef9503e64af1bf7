#include "engine/stream_captures.h"

#include "capture/record.h"

struct mark {
	uint64_t sequence, stream;
	enum effect effect;
};

struct marks {
	struct mark *at;
	size_t len, cap;
};

static bool collect(void *context, const struct record *record, struct error *err)
{
	struct marks *marks = context;
	struct mark mark = { .sequence = record_sequence(record->bytes),
			     .effect = record_stream_capture(record) };

	return mark.effect == EFFECT_IGNORED ||
	       !record_number(record, FIELD_STREAM, &mark.stream) || vec_push(marks, err, mark);
}

static int by_sequence(const void *a, const void *b)
{
	return order_of(((const struct mark *)a)->sequence, ((const struct mark *)b)->sequence);
}

/* The open captures are gathered at the front of the marks, which are used up meanwhile. */
static uint64_t first_closed(struct marks *marks, uint64_t wanted, uint64_t last_of_log)
{
	size_t open = 0;

	vec_sort(marks, by_sequence);
	for (size_t i = 0; i < marks->len && (open || marks->at[i].sequence <= wanted); i++) {
		struct mark mark = marks->at[i];
		size_t same = open;

		wanted = max_size(wanted, mark.sequence);
		if (mark.effect == EFFECT_BEGIN_CAPTURE) {
			marks->at[open++] = mark;
			continue;
		}
		while (same && marks->at[same - 1].stream != mark.stream)
			same--;
		if (same)
			marks->at[same - 1] = marks->at[--open];
	}
	return open ? max_size(wanted, last_of_log) : wanted;
}

bool first_place_to_end(const struct events *events, uint64_t wanted, uint64_t *sequence_ret,
			struct error *err)
{
	struct marks marks = { 0 };
	struct record_visitor visitor = { .each = collect,
					  .context = &marks,
					  .omits_arguments = true };
	bool ok = log_decode(events, visitor, err);

	*sequence_ret = first_closed(&marks, wanted, events->last_sequence);
	free(marks.at);
	return ok;
}
