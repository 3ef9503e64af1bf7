/* The framing of events.bin, read as a stream so that its size costs no memory. */
#ifndef CAPTURE_EVENTS_H
#define CAPTURE_EVENTS_H

#include "capture/calls.h"
#include "capture/layout.h"
#include "store/reader.h"

#define EVENTS_HEADER_SIZE 8
#define RECORD_HEADER_SIZE 32
#define TRAILER_SIZE 44
#define RECORD_SIZE_MAX (64 * MIB)

static inline unsigned record_id(struct span record)
{
	return le16(record.data);
}

bool record_is_trailer(struct span record);

enum tail {
	TAIL_NONE,
	TAIL_TORN,    /* the writer stopped inside its last record */
	TAIL_CORRUPT, /* a length is wrong, and more records may lie behind it */
};

/* What must be known of the whole file before one record can be read. */
struct events {
	const struct tree *tree;
	const struct process *process;
	unsigned version;
	const struct version *known; /* NULL if the version is newer than the table */
	bool old_numbering;
	unsigned fat_id; /* of __hipRegisterFatBinary; 0 if no record shows it */
	uint64_t records;
	uint64_t whole_len; /* where the whole records end */
	enum tail tail;
	bool has_trailer;
	uint64_t identity; /* over the record headers, which scrubbing does not change */
};

bool events_survey(const struct tree *tree, const struct process *process,
		   struct events *events_ret, struct error *err);

struct record_stream {
	struct reader reader;
	uint64_t end;    /* of what is read as records */
	uint64_t offset; /* of `batch` */
	struct span batch;
	struct buf buffer;
};

/* After a failure there is nothing to close. */
bool records_open(const struct events *events, struct record_stream *stream_ret, struct error *err);
/* Makes stream->batch the next run of whole records, which the caller may edit; it is empty when
 * there is none. */
bool records_next(struct record_stream *stream, struct error *err);
/* Takes the first record off a batch. */
struct span record_take(struct span *batch);
bool records_close(struct record_stream *stream, bool ok, struct error *err);

#endif
