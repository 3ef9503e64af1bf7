#include "capture/record.h"

/* Only records with at most this many fields have them out of order. */
#define FIELDS_OF_A_FIXED_RECORD 20

void record_free(struct record *record)
{
	free(record->fields.at);
}

struct decoding {
	const struct events *events;
	struct record_visitor visitor;
};

bool records_decode(const struct events *events, struct span batch, uint64_t offset,
		    struct record_visitor visitor, struct error *err)
{
	struct record record = { .omits_arguments = visitor.omits_arguments, .offset = offset };
	bool ok = true;

	for (; ok && batch.len; record.offset += record.bytes.len)
		ok = record_parse(&events->numbering, record_take(&batch), &record, err) &&
		     visitor.each(visitor.context, &record, err);
	record_free(&record);
	return ok;
}

static bool decode_batch(void *context, struct mut_span batch, uint64_t offset, struct error *err)
{
	const struct decoding *decoding = context;

	return records_decode(decoding->events, mut_view(batch), offset, decoding->visitor, err);
}

bool piece_decode(const struct events *events, size_t piece, struct record_visitor visitor,
		  struct error *err)
{
	struct decoding decoding = { .events = events, .visitor = visitor };

	return records_stream(events, piece, decode_batch, &decoding, err);
}

bool log_decode(const struct events *events, struct record_visitor visitor, struct error *err)
{
	for (size_t piece = 0; piece < events->piece_count; piece++)
		if (!piece_decode(events, piece, visitor, err))
			return false;
	return true;
}

bool record_number(const struct record *record, enum field_type role, uint64_t *number_ret)
{
	*number_ret = 0;
	for (const struct field *f = call_fields(record->call); f->type; f++) {
		if (f->type != role || !record_has_field(record, f))
			continue;

		struct cursor c = { .rest = field_bytes(record, f) };
		*number_ret = cursor_le(&c, min_size(f->len, sizeof *number_ret));
		return true;
	}
	return false;
}

bool record_geometry(const struct record *record, uint32_t numbers_ret[7])
{
	/* The counts of arguments and snapshots lie between them and the arguments. */
	enum { NUMBERS = 7, COUNTS_SIZE = 4 };

	if (record->effect != EFFECT_LAUNCH || !record->arguments_at)
		return false;

	const uint8_t *first = record->bytes.data + record->arguments_at - COUNTS_SIZE -
			       NUMBERS * sizeof *numbers_ret;
	for (size_t i = 0; i < NUMBERS; i++)
		numbers_ret[i] = le32(first + i * sizeof *numbers_ret);
	return true;
}

enum effect record_stream_capture(const struct record *record)
{
	uint64_t stream;

	if (!record_number(record, FIELD_STREAM, &stream))
		return EFFECT_IGNORED;
	if (record->call->effect == EFFECT_BEGIN_CAPTURE && !record_failed(record->bytes))
		return EFFECT_BEGIN_CAPTURE;
	/* An end counts even when it failed. */
	return record->call->effect == EFFECT_END_CAPTURE ? EFFECT_END_CAPTURE : EFFECT_IGNORED;
}

bool record_is_compared_copy(const struct record *record)
{
	return record->understood && record->call && record->call->shape == SHAPE_COPY &&
	       record->fields.len && record->fields.at->use == USE_EXPECTED &&
	       !span_is_zero(field_bytes(record, record->fields.at));
}

const struct field *record_copied_buffer(const struct record *record)
{
	if (record->effect != EFFECT_UPLOAD && record->effect != EFFECT_DOWNLOAD &&
	    record->effect != EFFECT_COPY)
		return NULL;
	vec_each(field, &record->fields)
		if (field->type == FIELD_DATA && !span_is_zero(field_bytes(record, field)))
			return field;
	return NULL;
}

void record_make_wait(const struct numbering *numbering, const struct record *record,
		      struct mut_span bytes)
{
	const struct field *field = stream_wait_call->fields;
	uint64_t stream;

	record_number(record, FIELD_STREAM, &stream);
	mut_fill(mut_from(bytes, RECORD_HEADER_SIZE), 0);
	put_le(bytes.data, RECORD_ID_SIZE, numbering_id(numbering, stream_wait_call));
	put_le(mut_cut(bytes, field->at, field->len).data, field->len, stream);
}

enum field_type record_field_at(const struct record *record, size_t at)
{
	size_t first = 0, end = record->fields.len;

	/* Only a launch has many fields, and those are in order. */
	while (end - first > FIELDS_OF_A_FIXED_RECORD) {
		size_t middle = first + (end - first) / 2;

		*(record->fields.at[middle].at <= at ? &first : &end) = middle;
	}
	for (size_t i = first; i < end; i++)
		if (at - record->fields.at[i].at < record->fields.at[i].len)
			return record->fields.at[i].type;
	return FIELD_NONE;
}

size_t field_target(const struct events *events, const struct record *record,
		    const struct field *field)
{
	return process_find(events->process, field_store(field),
			    hash_at(record->bytes.data + field->at));
}

size_t field_reference(const struct events *events, const struct field *field, struct hash hash)
{
	size_t file = process_find(events->process, field_store(field), hash);

	if (file != SIZE_MAX || field->type == FIELD_DATA)
		return file;
	return process_find(events->process,
			    field_store(field) == STORE_BLOBS ? STORE_CODE_OBJECTS : STORE_BLOBS,
			    hash);
}
