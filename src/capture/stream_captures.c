#include "capture/stream_captures.h"

#define STREAM_AT 36
#define FIRST_RECAPTURING_VERSION 16

enum effect { EFFECT_NONE, EFFECT_BEGINS, EFFECT_ENDS };

struct mark {
	uint64_t sequence, stream;
	enum effect effect;
};

struct marks {
	struct mark *at;
	size_t len, cap;
};

static enum effect effect_of(const struct events *events, struct span record)
{
	unsigned id = record_id(record);
	/* hipStreamBeginRecaptureToGraph is the last call before the two that precede
	 * __hipRegisterFatBinary, in the version that added it. */
	bool recaptures = events->version == FIRST_RECAPTURING_VERSION && id == 557;

	if (events->old_numbering || !span_holds(record, STREAM_AT, 8))
		return EFFECT_NONE;
	/* hipStreamBeginCapture, its _spt form, and hipStreamBeginCaptureToGraph */
	if (id == 333 || id == 421 || id == 443 || recaptures)
		return record_failed(record) ? EFFECT_NONE : EFFECT_BEGINS;
	/* hipStreamEndCapture and its _spt form, which end a capture even when they fail */
	return id == 338 || id == 422 ? EFFECT_ENDS : EFFECT_NONE;
}

struct collection {
	const struct events *events;
	struct marks marks;
};

static bool collect(void *context, struct span batch, uint64_t offset, struct error *err)
{
	struct collection *c = context;

	(void)offset;
	while (batch.len) {
		struct span record = record_take(&batch);
		enum effect effect = effect_of(c->events, record);

		if (effect && !vec_push(&c->marks, err,
					(struct mark){ .sequence = record_sequence(record),
						       .stream = le64(record.data + STREAM_AT),
						       .effect = effect }))
			return false;
	}
	return true;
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
		if (mark.effect == EFFECT_BEGINS) {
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
	struct collection c = { .events = events };
	bool ok = true;

	for (size_t piece = 0; ok && piece < events->piece_count; piece++)
		ok = records_stream(events, piece, collect, &c, err);
	*sequence_ret = first_closed(&c.marks, wanted, events->last_sequence);
	free(c.marks.at);
	return ok;
}
