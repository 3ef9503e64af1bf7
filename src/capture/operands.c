#include "capture/allocations.h"
#include "capture/operand_reader.h"

static uint64_t word_in(const struct operand_reader *r, size_t at)
{
	return le64(r->record->bytes.data + at);
}

void operand_add_handle(struct operand_reader *r, size_t at, enum field_type type)
{
	/* Among the types of handles, each that creates one follows the one that uses it. */
	bool is_new = type >= FIELD_STREAM && (type - FIELD_STREAM) % 2;
	struct handle handle = { .value = word_in(r, at),
				 .type = (uint8_t)(type - is_new),
				 .is_new = is_new };

	handle.is_new |= type == FIELD_SYMBOL && r->record->call == register_variable_call;
	r->ok = r->ok && (!handle.value || vec_push(&r->found->handles, r->err, handle));
}

static void add_pointer(struct operand_reader *r, struct pointer_operand pointer)
{
	const uint8_t *bytes = r->record->bytes.data;

	pointer.high_at = pointer.high_at ? pointer.high_at : pointer.low_at + HALF_POINTER;
	pointer.address =
		(uint64_t)le32(bytes + pointer.high_at) << 32 | le32(bytes + pointer.low_at);
	if (pointer.is_declared ? pointer.address != 0 : looks_like_address(pointer.address))
		r->ok = r->ok && vec_push(&r->found->pointers, r->err, pointer);
}

void operand_add_pointer(struct operand_reader *r, size_t at, enum field_type role)
{
	uint64_t kind;

	record_number(r->record, FIELD_KIND, &kind);
	add_pointer(r, (struct pointer_operand){
			       .low_at = (uint32_t)at,
			       .argument = NO_ARGUMENT,
			       .role = (uint8_t)role,
			       .is_declared = true,
			       .is_host_side = (kind == HOST_TO_DEVICE && role == FIELD_READS) ||
					       (kind == DEVICE_TO_HOST && role == FIELD_WRITES) });
}

void operand_add_argument(struct operand_reader *r, struct range bytes)
{
	r->ok = r->ok && vec_push(&r->found->arguments, r->err, bytes);
}

void operand_add_stray(struct operand_reader *r, struct range bytes)
{
	r->ok = r->ok && ranges_add(&r->found->strays, bytes.from, bytes.to - bytes.from, r->err);
}

/* A pointer at `at` of the argument that was added last. */
static struct pointer_operand in_last_argument(const struct operand_reader *r, size_t at,
					       bool is_declared)
{
	return (struct pointer_operand){ .low_at = (uint32_t)at,
					 .argument = (uint32_t)r->found->arguments.len - 1,
					 .role = FIELD_POINTER,
					 .is_declared = is_declared };
}

/* Replay tries every offset of a structure, since the writer's list may miss a pointer. So a listed
 * one is added twice. */
static void add_structure_argument(struct operand_reader *r, struct range bytes, struct span listed)
{
	operand_add_argument(r, bytes);
	for (size_t i = 0; i < listed.len; i += sizeof(uint16_t))
		if (bytes.from + le16(listed.data + i) + POINTER_SIZE <= bytes.to)
			add_pointer(r,
				    in_last_argument(r, bytes.from + le16(listed.data + i), true));
	for (size_t at = bytes.from; at + POINTER_SIZE <= bytes.to; at++)
		if (looks_like_address(word_in(r, at)))
			add_pointer(r, in_last_argument(r, at, false));
}

static void read_arguments(struct operand_reader *r)
{
	struct span record = r->record->bytes;
	struct cursor c = { .rest = span_from(record, r->record->arguments_at) };
	struct pointer_operand half = { 0 }; /* the argument before, if it may be a lower half */

	for (size_t i = 0; i < r->record->argument_count; i++) {
		const uint8_t *header = cursor_take(&c, ARGUMENT_HEADER_SIZE).data;
		size_t at = record.len - c.rest.len, len = cursor_take(&c, le16(header + 1)).len;
		bool is_half = *header == ARGUMENT_VALUE && len == HALF_POINTER;

		if (*header == ARGUMENT_WITH_POINTERS)
			add_structure_argument(r, (struct range){ at, at + len },
					       cursor_take(&c, 2 * cursor_le(&c, 2)));
		else
			operand_add_argument(r, (struct range){ at, at + len });
		if (*header == ARGUMENT_POINTER && len >= POINTER_SIZE)
			add_pointer(r, in_last_argument(r, at, true));
		half.high_at = (uint32_t)at;
		if (is_half && half.low_at)
			add_pointer(r, half);
		half = in_last_argument(r, is_half ? at : 0, false);
	}
}

/* A launch ends with its attributes. One fork has a length and all the arguments again instead. */
static void read_rest_of_launch(struct operand_reader *r)
{
	struct range rest = { r->record->rest_at, r->record->bytes.len };
	struct span bytes = span_range(r->record->bytes, rest);

	if (span_is_zero(bytes) || attributes_read(r, rest))
		return;
	if (bytes.len > sizeof(uint32_t) && le32(bytes.data) == bytes.len - sizeof(uint32_t))
		add_structure_argument(r, (struct range){ rest.from + sizeof(uint32_t), rest.to },
				       (struct span){ 0 });
	else
		r->found->has_unknown_bytes = true;
}

static void read_field(struct operand_reader *r, const struct field *field)
{
	struct range bytes = { field->at, field->at + field->len };
	enum field_type type = field->type;

	if (type == FIELD_STRUCTURE)
		structure_read(r, field->structure, bytes);
	else if (type == FIELD_UNREAD)
		operand_add_stray(r, bytes);
	else if (type == FIELD_VALUE && field->len <= POINTER_SIZE)
		operand_add_argument(r, bytes);
	else if (type == FIELD_VALUE || type == FIELD_ARGUMENT)
		add_structure_argument(r, bytes, (struct span){ 0 });
	else if (type >= FIELD_FREES && type <= FIELD_POINTER)
		for (size_t at = bytes.from; at < bytes.to; at += POINTER_SIZE)
			operand_add_pointer(r, at, type);
	else if (type == FIELD_SYMBOL || type >= FIELD_STREAM)
		for (size_t at = bytes.from; at < bytes.to; at += POINTER_SIZE)
			operand_add_handle(r, at, type);
}

bool operands_read(const struct record *record, struct operands *operands, struct error *err)
{
	struct operand_reader r = { .record = record, .found = operands, .ok = true, .err = err };
	const struct call *call = record->call;

	operands->handles.len = operands->pointers.len = 0;
	operands->arguments.len = operands->strays.len = 0;
	operands->has_unknown_bytes = !call || !record->understood;
	if (operands->has_unknown_bytes)
		return true;
	for (const struct field *field = call_fields(call); field->type; field++)
		if (record_has_field(record, field))
			read_field(&r, field);
	if (record->arguments_at) {
		read_arguments(&r);
		read_rest_of_launch(&r);
	}
	if (call->shape == SHAPE_OPEN_ENDED && record->bytes.len > call->size)
		structure_read(&r, STRUCTURE_OPERATIONS,
			       (struct range){ call->size, record->bytes.len });
	/* A snapshot starts with the address of the pinned memory that it goes to. */
	vec_each(field, &record->fields)
		if (field->use == USE_SNAPSHOT)
			operand_add_pointer(&r, field->at - SNAPSHOT_HASH_AT, FIELD_WRITES);
	return r.ok;
}

void operands_free(struct operands *operands)
{
	free(operands->handles.at);
	free(operands->pointers.at);
	free(operands->arguments.at);
	free(operands->strays.at);
}

const struct handle *operands_handle(const struct operands *operands, enum field_type type)
{
	vec_each(handle, &operands->handles)
		if (handle->type == type && !handle->is_new)
			return handle;
	return NULL;
}
