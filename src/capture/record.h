/* Decodes records: which call each is of, what it does, and where its fields are. */
#ifndef CAPTURE_RECORD_H
#define CAPTURE_RECORD_H

#include "capture/events.h"

#define ARGUMENT_HEADER_SIZE 3
#define SNAPSHOT_HASH_AT 24

/* The first byte of a kernel's argument. */
enum argument_kind { ARGUMENT_VALUE, ARGUMENT_POINTER, ARGUMENT_HIDDEN, ARGUMENT_WITH_POINTERS };
/* A copy's FIELD_KIND. */
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST };

/* Reused from record to record; valid when zeroed. */
struct record {
	/* The caller's choice: a kernel's arguments get no fields, for speed. */
	bool omits_arguments;

	struct span bytes;
	uint64_t offset; /* in the log; only records_decode sets it */
	unsigned version;
	const struct call *call;  /* NULL for the trailer, and if it is not known */
	uint8_t effect, layout;   /* of that call, in this version */
	bool understood;          /* every byte is accounted for by a known layout */
	bool has_exact_size;      /* and it lacks none of that layout's fields */
	VEC(struct field) fields; /* its content; record_number gives the rest */
	size_t omitted_bytes;
	/* Of a launch or a kernel node that parses; else `arguments_at` is 0. */
	uint32_t arguments_at, argument_count;
	uint32_t rest_at; /* what follows the arguments and the snapshots */
};

bool record_parse(const struct numbering *numbering, struct span bytes, struct record *record,
		  struct error *err);
/* Whether the bytes read as a launch of a named kernel, whatever their id. */
bool record_has_launch_shape(struct span bytes, struct record *scratch, bool *has_ret,
			     struct error *err);
void record_free(struct record *record);

/* Takes the records that an iterator decodes. */
struct record_visitor {
	bool (*each)(void *context, const struct record *record, struct error *err);
	void *context;
	bool omits_arguments;
};

/* A run of whole records that starts at `offset` of the log. */
bool records_decode(const struct events *events, struct span batch, uint64_t offset,
		    struct record_visitor visitor, struct error *err);
/* All the records of one piece of the log, and of all its pieces, in the file's order. */
bool piece_decode(const struct events *events, size_t piece, struct record_visitor visitor,
		  struct error *err);
bool log_decode(const struct events *events, struct record_visitor visitor, struct error *err);

/* Whether the record's layout has this field of its call, and its length covers it. */
static inline bool record_has_field(const struct record *record, const struct field *field)
{
	return (!field->only_in || field->only_in == record->layout) &&
	       span_holds(record->bytes, field->at, field->len);
}

/* The first number with that role. False, with 0, if the record has none. */
bool record_number(const struct record *record, enum field_type role, uint64_t *number_ret);
/* A launch's grid, block and shared memory: 3, 3 and 1 numbers. False if it is no launch. */
bool record_geometry(const struct record *record, uint32_t numbers_ret[7]);
/* EFFECT_BEGIN_CAPTURE or EFFECT_END_CAPTURE if any version of the replayer may take the record for
 * that. Otherwise EFFECT_IGNORED. */
enum effect record_stream_capture(const struct record *record);
/* Whether it is a download that has the hash of its expected bytes. If that hash is cleared, replay
 * skips the download and no longer waits for its stream, so the record is turned into a wait. One
 * that never had a hash is left alone: it may lie inside a stream capture, where a wait fails. */
bool record_is_compared_copy(const struct record *record);
/* The field with the hash of what the record uploads or downloads, or NULL. Replay waits for both.
 */
const struct field *record_copied_buffer(const struct record *record);
/* Overwrites `bytes`, which are the record's, with an equally long wait for its stream. */
void record_make_wait(const struct numbering *numbering, const struct record *record,
		      struct mut_span bytes);

static inline enum store field_store(const struct field *field)
{
	return field->type == FIELD_CODE_OBJECT ? STORE_CODE_OBJECTS : STORE_BLOBS;
}

static inline struct span field_bytes(const struct record *record, const struct field *field)
{
	return span_cut(record->bytes, field->at, field->len);
}

/* A kernel's name fills its field; any other ends in a NUL. */
static inline struct span field_name(const struct record *record, const struct field *field)
{
	struct span bytes = field_bytes(record, field);

	return USE_BIT(field->use) & USES_OF_KERNELS ? bytes : span_string(bytes);
}

/* The type of the first field that holds the byte `at`. */
enum field_type record_field_at(const struct record *record, size_t at);
/* The tree entry that a hash field names, or SIZE_MAX. */
size_t field_target(const struct events *events, const struct record *record,
		    const struct field *field);
/* The same, but a field that names code finds it in either store. */
size_t field_reference(const struct events *events, const struct field *field, struct hash hash);

#endif
