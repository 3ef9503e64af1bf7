/* The framing of events.bin, read as a stream so that its size costs no memory. */
#ifndef CAPTURE_EVENTS_H
#define CAPTURE_EVENTS_H

#include "base/ranges.h"
#include "capture/layout.h"
#include "capture/numbering.h"
#include "store/reader.h"

#define EVENTS_HEADER_SIZE 8
#define RECORD_HEADER_SIZE 32
#define RECORD_ID_SIZE 2
#define RECORD_SEQUENCE_AT 2
#define RECORD_TIME_AT 10
#define RECORD_THREAD_AT 18
#define RECORD_LENGTH_AT 26
#define TRAILER_SIZE 44
#define TRAILER_ID 0xffff
#define TRAILER_MAGIC "HEOF"
#define RECORD_SIZE_MAX (64 * MIB)
#define EVENTS_PIECES_MOST 64
#define NO_EVENT UINT64_MAX

static inline unsigned record_id(struct span record)
{
	return le16(record.data);
}

static inline uint64_t record_sequence(struct span record)
{
	return le64(record.data + RECORD_SEQUENCE_AT);
}

/* In nanoseconds of the monotonic clock. */
static inline int64_t record_time(struct span record)
{
	return (int64_t)le64(record.data + RECORD_TIME_AT);
}

/* The bytes of its thread's id. */
static inline struct span record_thread(struct span record)
{
	return span_cut(record, RECORD_THREAD_AT, 8);
}

/* For the calls that record a result. */
static inline bool record_failed(struct span record)
{
	return le32(record.data + RECORD_HEADER_SIZE) != 0;
}

static inline bool record_is_trailer(struct span record)
{
	return record_id(record) == TRAILER_ID && record.len == TRAILER_SIZE &&
	       span_ends(record, TRAILER_MAGIC);
}

/* Takes the first record off a batch. */
static inline struct span record_take(struct span *batch)
{
	struct span record = span_cut(*batch, 0, le32(batch->data + RECORD_LENGTH_AT));

	*batch = span_from(*batch, record.len);
	return record;
}

void trailer_make(uint64_t sequence, uint64_t records, uint8_t trailer_ret[TRAILER_SIZE]);

/* What follows the last whole record. */
enum tail {
	TAIL_NONE,
	TAIL_TORN,    /* the writer stopped inside its last record */
	TAIL_CORRUPT, /* a length is wrong, and more records may lie behind it */
};

/* A log of the old numbering with no launch can fit several tables equally well. A dispute is a
 * record on which those tables disagree, in one of these respects. */
enum dispute {
	DISPUTE_PRIVATE,        /* whether it holds identifiers, handles or paths */
	DISPUTE_BUFFER,         /* whether it uploads, downloads or allocates */
	DISPUTE_STREAM_CAPTURE, /* whether it begins or ends a stream capture */
	DISPUTE_VALUES,         /* which of its bytes are values */
	DISPUTE_CALL,           /* which call it is */
	DISPUTE_COUNT,
};

/* What must be known of the whole file before one record can be read. */
struct events {
	const struct tree *tree;
	const struct process *process;
	struct numbering numbering;
	struct range disputed[DISPUTE_COUNT]; /* a record of each dispute; empty if there is none */
	bool has_unknown_flag;
	bool is_out_of_order; /* a record follows one with a higher sequence number */
	uint64_t records;     /* without trailers */
	uint64_t first_sequence, last_sequence; /* of those */
	uint64_t whole_len;                     /* where the whole records end */
	enum tail tail;
	bool has_trailer;
	uint64_t trailer_at; /* of the first; replay ignores what follows */
	/* The whole records are split into pieces of about equal length, for threads to share. */
	uint64_t piece_ends[EVENTS_PIECES_MOST];
	size_t piece_count;
};

bool events_survey(const struct tree *tree, const struct process *process,
		   struct events *events_ret, struct error *err);

struct record_stream {
	struct reader reader;
	uint64_t end;    /* of what is read as records */
	uint64_t offset; /* of `batch` */
	struct mut_span batch;
	struct buf buffer;
};

/* After a failure there is nothing to close. */
bool records_open(const struct events *events, struct record_stream *stream_ret, struct error *err);
/* Makes stream->batch the next run of whole records, which the caller may edit; it is empty when
 * there is none. */
bool records_next(struct record_stream *stream, struct error *err);
bool records_close(struct record_stream *stream, bool ok, struct error *err);

/* Opens the bytes after the last whole record as if they were a file. */
bool tail_open(const struct events *events, struct reader *reader_ret, struct error *err);
typedef bool batch_fn(void *context, struct mut_span batch, uint64_t offset, struct error *err);
/* Feeds one piece to `each` in batches of whole records, which it may edit. */
bool records_stream(const struct events *events, size_t piece, batch_fn *each, void *context,
		    struct error *err);

#endif
