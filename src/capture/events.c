#include "capture/events.h"

#include "base/activity.h"
#include "capture/numbering_survey.h"

#define MAGIC "EHRR"
#define KNOWN_FLAGS 0x3
#define SMALLEST_PIECE (2 * MIB)
/* Threads write a little out of order. */
#define SEQUENCE_DRIFT 65536

void trailer_make(uint64_t sequence, uint64_t records, uint8_t trailer_ret[TRAILER_SIZE])
{
	memset(trailer_ret, 0, TRAILER_SIZE);
	put_le(trailer_ret, 2, TRAILER_ID);
	put_le(trailer_ret + RECORD_SEQUENCE_AT, 8, sequence);
	put_le(trailer_ret + RECORD_LENGTH_AT, 4, TRAILER_SIZE);
	put_le(trailer_ret + RECORD_HEADER_SIZE, 8, records);
	put_le(trailer_ret + TRAILER_SIZE - 4, 4, le32(span_of(TRAILER_MAGIC).data));
}

static size_t stated_length(struct span bytes)
{
	return le32(bytes.data + RECORD_LENGTH_AT);
}

static bool length_is_sound(size_t len)
{
	return len >= RECORD_HEADER_SIZE && len <= RECORD_SIZE_MAX;
}

bool records_open(const struct events *events, struct record_stream *stream_ret, struct error *err)
{
	*stream_ret =
		(struct record_stream){ .end = events->whole_len,
					.offset = min_size(EVENTS_HEADER_SIZE, events->whole_len) };
	return reader_open(events->tree, events->process->events, &stream_ret->reader, err);
}

bool records_next(struct record_stream *stream, struct error *err)
{
	size_t left = stream->end - (stream->offset += stream->batch.len), len = 0;

	for (size_t want = min_size(left, IO_CHUNK); want > len;) {
		if (!buf_reset(&stream->buffer, want, err) ||
		    !reader_read(&stream->reader, stream->offset, buf_mut(&stream->buffer), err))
			return false;

		struct span rest = buf_span(&stream->buffer);
		while (rest.len >= RECORD_HEADER_SIZE && length_is_sound(stated_length(rest)) &&
		       stated_length(rest) <= rest.len)
			len += record_take(&rest).len;
		/* One record can be longer than a batch. */
		bool longer = !len && rest.len >= RECORD_HEADER_SIZE &&
			      length_is_sound(stated_length(rest)) && stated_length(rest) <= left;
		want = longer ? stated_length(rest) : 0;
	}
	stream->batch = mut_cut(buf_mut(&stream->buffer), 0, len);
	return true;
}

bool records_close(struct record_stream *stream, bool ok, struct error *err)
{
	buf_free(&stream->buffer);
	return reader_close(&stream->reader, ok, err);
}

bool tail_open(const struct events *events, struct reader *reader_ret, struct error *err)
{
	if (!reader_open(events->tree, events->process->events, reader_ret, err))
		return false;
	reader_ret->base += events->whole_len;
	reader_ret->size -= events->whole_len;
	return true;
}

bool records_stream(const struct events *events, size_t piece, batch_fn *each, void *context,
		    struct error *err)
{
	struct record_stream stream;
	bool ok = true;

	if (!records_open(events, &stream, err))
		return false;
	stream.offset = piece ? events->piece_ends[piece - 1] : stream.offset;
	stream.end = events->piece_ends[piece];
	while (ok && (ok = records_next(&stream, err)) && stream.batch.len) {
		ok = each(context, stream.batch, stream.offset, err) ||
		     reader_blame(&stream.reader, err);
		activity_advance(stream.batch.len);
	}
	if (ok && stream.offset != stream.end) {
		error_set(err, ST_SYSTEM, "changed while it was being read");
		ok = reader_blame(&stream.reader, err);
	}
	return records_close(&stream, ok, err);
}

static void note_record(struct events *e, struct span record, uint64_t offset)
{
	if (record_is_trailer(record)) {
		e->trailer_at = e->has_trailer ? e->trailer_at : offset;
		e->has_trailer = true;
		return;
	}
	e->is_out_of_order |= record_sequence(record) < e->last_sequence;
	if (!e->records++ || record_sequence(record) < e->first_sequence)
		e->first_sequence = record_sequence(record);
	e->last_sequence = max_size(e->last_sequence, record_sequence(record));
}

static bool walk(struct events *e, struct record_stream *stream, struct fat_votes *votes,
		 struct error *err)
{
	size_t piece_len = max_size(SMALLEST_PIECE, stream->end / EVENTS_PIECES_MOST + 1);

	do {
		if (!records_next(stream, err))
			return false;

		uint64_t offset = stream->offset;
		for (struct span rest = mut_view(stream->batch); rest.len;) {
			struct span record = record_take(&rest);

			note_record(e, record, offset);
			fat_votes_add(votes, e, record);
			offset += record.len;
		}
		if (stream->batch.len) {
			e->piece_count += e->piece_count * piece_len <= stream->offset;
			e->piece_ends[e->piece_count - 1] = offset;
		}
	} while (stream->batch.len);
	e->whole_len = stream->offset;
	return true;
}

/* Whether the header of another record stands inside the tail. If so, the length of the tail's
 * first record is corrupt, and the writer did not just stop there. */
static bool hides_records(struct span tail)
{
	uint64_t sequence = record_sequence(tail);

	for (size_t at = RECORD_HEADER_SIZE; tail.len - at >= RECORD_HEADER_SIZE; at++) {
		struct span rest = span_from(tail, at);
		size_t len = stated_length(rest);

		if (!length_is_sound(len) || len > rest.len || le16(rest.data + 30))
			continue;
		if (record_is_trailer(span_cut(rest, 0, len)) ||
		    (record_sequence(rest) - sequence + SEQUENCE_DRIFT < 2 * SEQUENCE_DRIFT &&
		     span_equal(record_thread(rest), record_thread(tail)) &&
		     !span_is_zero(record_thread(rest))))
			return true;
	}
	return false;
}

static bool note_content(void *any, struct span chunk, uint64_t offset, struct error *err)
{
	(void)offset;
	(void)err;
	*(bool *)any |= !span_is_zero(chunk);
	return true;
}

static bool classify_tail(struct events *e, struct record_stream *stream, struct error *err)
{
	struct reader rest = stream->reader;
	struct buf *tail = &stream->buffer;
	bool has_content = false;

	rest.base += e->whole_len;
	rest.size -= e->whole_len;
	e->tail = rest.size ? TAIL_TORN : TAIL_NONE;
	if (rest.size < RECORD_HEADER_SIZE)
		return true;
	if (!buf_reset(tail, RECORD_HEADER_SIZE, err) || !reader_read(&rest, 0, buf_mut(tail), err))
		return false;
	if (length_is_sound(stated_length(buf_span(tail)))) {
		if (!buf_reset(tail, rest.size, err) || !reader_read(&rest, 0, buf_mut(tail), err))
			return false;
		has_content = hides_records(buf_span(tail));
	} else if (!reader_stream(&rest, 0, note_content, &has_content, err)) {
		return false; /* a machine that loses power can leave zeros */
	}
	e->tail = has_content ? TAIL_CORRUPT : TAIL_TORN;
	return true;
}

static bool read_header(struct events *e, const struct reader *reader, struct error *err)
{
	uint8_t header[EVENTS_HEADER_SIZE];

	if (reader->size < sizeof header)
		error_set(err, ST_CORRUPT, "damaged header: the file is only %u bytes",
			  (unsigned)reader->size);
	else if (!reader_read(reader, 0, MUT_OF_ARRAY(header), err))
		return false;
	else if (memcmp(header, MAGIC, 4) != 0)
		error_set(err, ST_CORRUPT, "damaged header: the magic number is not HRR's");
	else if ((e->numbering.version = le16(header + 4)) < OLDEST_VERSION)
		error_set(err, ST_CORRUPT, "damaged header: there is no version %u",
			  e->numbering.version);
	else {
		e->has_unknown_flag = le16(header + 6) & ~KNOWN_FLAGS;
		return true;
	}
	return reader_blame(reader, err);
}

bool events_survey(const struct tree *tree, const struct process *process,
		   struct events *events_ret, struct error *err)
{
	struct events *e = events_ret;
	struct fat_votes votes = { 0 };
	struct record_stream stream;

	*e = (struct events){ .tree = tree,
			      .process = process,
			      .whole_len = process->events->size };
	if (!e->whole_len)
		return true;
	if (!records_open(e, &stream, err))
		return false;

	bool ok = read_header(e, &stream.reader, err);
	e->numbering.known = version_find(e->numbering.version);
	ok = ok && walk(e, &stream, &votes, err) && classify_tail(e, &stream, err);
	if (ok && !e->numbering.known && !e->records && e->tail == TAIL_CORRUPT) {
		error_set(err, ST_CORRUPT, "version %u is unknown, and so is its framing",
			  e->numbering.version);
		ok = reader_blame(&stream.reader, err);
	}
	return records_close(&stream, ok, err) && numbering_survey(e, &votes, err);
}
