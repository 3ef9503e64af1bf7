/* Finds the fields of one record: from the tables where its id can be trusted, else by shape. */
#ifndef CAPTURE_RECORD_H
#define CAPTURE_RECORD_H

#include "capture/events.h"

/* Reused from record to record; valid when zeroed. */
struct record {
	bool omits_arguments; /* the caller's choice: a kernel's arguments get no fields, for speed
			       */
	struct span bytes;
	size_t omitted_bytes;
	bool understood; /* every byte is accounted for by a known layout */
	VEC(struct field) fields;
	const struct layout *layout; /* private: the last that was looked up */
};

bool record_parse(const struct events *events, struct span bytes, struct record *record,
		  struct error *err);

static inline bool field_is_hash(const struct field *field)
{
	return field->type == FIELD_CODE_OBJECT || field->type == FIELD_CODE_BLOB ||
	       field->type == FIELD_DATA;
}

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
