/* A record is late if one before it in the file has a higher number. The others are in order
 * already, so the late ones are sorted, and fetched when their turn comes. */
#include "capture/ordered.h"

struct late_record {
	uint64_t sequence, offset;
};

struct ordering {
	const struct events *events;
	struct record_visitor visitor;
	bool is_listing; /* this reading only finds the late records */
	uint64_t highest;
	VEC(struct late_record) late;
	size_t fetched; /* of those */
	struct reader reader;
	struct buf bytes;
	struct record record;
};

static bool visit(struct ordering *o, struct span bytes, uint64_t offset, struct error *err)
{
	o->record.offset = offset;
	return record_parse(&o->events->numbering, bytes, &o->record, err) &&
	       o->visitor.each(o->visitor.context, &o->record, err);
}

static bool visit_late(struct ordering *o, uint64_t offset, struct error *err)
{
	if (!buf_reset(&o->bytes, RECORD_HEADER_SIZE, err) ||
	    !reader_read(&o->reader, offset, buf_mut(&o->bytes), err))
		return false;

	size_t len = le32(o->bytes.data + RECORD_LENGTH_AT);
	if (len < RECORD_HEADER_SIZE || len > min_size(RECORD_SIZE_MAX, o->reader.size - offset))
		return fail(err, ST_SYSTEM, "changed while it was being read");
	return buf_reset(&o->bytes, len, err) &&
	       reader_read(&o->reader, offset, buf_mut(&o->bytes), err) &&
	       visit(o, buf_span(&o->bytes), offset, err);
}

static bool take_record(struct ordering *o, struct span bytes, uint64_t offset, struct error *err)
{
	uint64_t sequence = record_sequence(bytes);

	if (sequence < o->highest)
		return !o->is_listing ||
		       vec_push(&o->late, err, (struct late_record){ sequence, offset });
	o->highest = sequence;
	if (o->is_listing)
		return true;
	for (; o->fetched < o->late.len && o->late.at[o->fetched].sequence < sequence; o->fetched++)
		if (!visit_late(o, o->late.at[o->fetched].offset, err))
			return false;
	return visit(o, bytes, offset, err);
}

static bool take_batch(void *context, struct mut_span batch, uint64_t offset, struct error *err)
{
	struct ordering *o = context;
	uint64_t end = o->events->has_trailer ? o->events->trailer_at : UINT64_MAX;

	for (struct span rest = mut_view(batch); rest.len && offset < end;) {
		struct span bytes = record_take(&rest);

		if (!take_record(o, bytes, offset, err))
			return false;
		offset += bytes.len;
	}
	return true;
}

static bool read_log(struct ordering *o, bool is_listing, struct error *err)
{
	o->is_listing = is_listing;
	o->highest = 0;
	for (size_t piece = 0; piece < o->events->piece_count; piece++)
		if (!records_stream(o->events, piece, take_batch, o, err))
			return false;
	return true;
}

static int by_sequence(const void *first, const void *second)
{
	const struct late_record *a = first, *b = second;

	return a->sequence == b->sequence ? order_of(a->offset, b->offset)
					  : order_of(a->sequence, b->sequence);
}

bool log_decode_in_order(const struct events *events, struct record_visitor visitor,
			 struct error *err)
{
	struct ordering o = { .events = events,
			      .visitor = visitor,
			      .record.omits_arguments = visitor.omits_arguments };

	if (!events->records)
		return true;
	if (!reader_open(events->tree, events->process->events, &o.reader, err))
		return false;

	bool ok = !events->is_out_of_order || read_log(&o, true, err);
	vec_sort(&o.late, by_sequence);
	ok = ok && read_log(&o, false, err);
	free(o.late.at);
	buf_free(&o.bytes);
	record_free(&o.record);
	return reader_close(&o.reader, ok, err);
}
