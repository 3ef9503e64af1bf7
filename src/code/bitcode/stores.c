/* An instruction names a value by how many values were defined since, so all must be counted. */
#include "code/bitcode/stores.h"

#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"

#define CALL_HAS_FLAGS (1u << 17)
/* A record has an operand for each, but many functions can share one type. */
#define MOST_PARAMETERS 1024
/* Many instructions can store one vector, too. This many of its integers are read. */
#define LONGEST_STORE 256

static struct store_type type_at(const struct stores *s, uint64_t id)
{
	return id < s->types.len ? s->types.at[id] : (struct store_type){ 0 };
}

static bool learn_type(struct stores *s, const struct bitstream *b, struct error *err)
{
	struct store_type type = { .is_void = b->code == TYPE_VOID,
				   .is_metadata = b->code == TYPE_METADATA };
	uint64_t first = bitstream_operand(b, 0);

	if (b->code == TYPE_COUNT || b->code == TYPE_STRUCT_NAME)
		return true;
	if (b->code == TYPE_INTEGER && first <= 64)
		type.width = first / 8;
	if (b->code == TYPE_VECTOR)
		type.width = type_at(s, bitstream_operand(b, 1)).width;
	if (b->code == TYPE_FUNCTION && b->ops.len >= 2) {
		type.is_void = type_at(s, b->ops.at[1]).is_void;
		type.is_metadata = b->ops.len > 2 && type_at(s, b->ops.at[2]).is_metadata;
		type.parameters = min_size(b->ops.len - 2, MOST_PARAMETERS);
	}
	return vec_push(&s->types, err, type);
}

static bool add_values(struct stores *s, size_t count, struct error *err)
{
	while (count--)
		if (!vec_push(&s->values, err, (struct store_value){ 0 }))
			return false;
	return true;
}

static bool learn_symbol(struct stores *s, const struct bitstream *b, struct error *err)
{
	bool has_body = b->code == MODULE_FUNCTION && !bitstream_operand(b, FUNCTION_IS_DECLARED);

	if (has_body &&
	    !vec_push(&s->bodies, err, type_at(s, bitstream_operand(b, FUNCTION_TYPE)).parameters))
		return false;
	return add_values(s, bitcode_is_global(b), err);
}

static bool learn_constant(struct stores *s, const struct bitstream *b, struct error *err)
{
	struct store_value value = { .bytes = { .from = s->constants.len },
				     .width = s->constant_width };
	bool has_integers = b->code == CONSTANT_INTEGER || b->code == CONSTANT_DATA;

	if (b->code == CONSTANT_SET_TYPE) {
		s->constant_width = type_at(s, bitstream_operand(b, 0)).width;
		return true;
	}
	for (size_t i = 0; has_integers && i < b->ops.len; i++) {
		uint64_t number = b->ops.at[i];
		uint8_t bytes[8];

		if (b->code == CONSTANT_INTEGER) /* its lowest bit is the sign */
			number = number & 1 ? -(number >> 1) : number >> 1;
		put_le(bytes, value.width, number);
		if (!buf_append(&s->constants, (struct span){ .data = bytes, .len = value.width },
				err))
			return false;
	}
	value.bytes.to = s->constants.len;
	return vec_push(&s->values, err, value);
}

static bool learn_store(struct stores *s, const struct bitstream *b, struct error *err)
{
	static const uint8_t nul;
	uint32_t address = (uint32_t)bitstream_operand(b, 0);
	/* An address that is defined later is followed by its type. */
	uint32_t back = (uint32_t)bitstream_operand(b, address && address <= s->values.len ? 1 : 2);
	struct store_value value = { 0 };

	if (back && back <= s->values.len)
		value = s->values.at[s->values.len - back];

	struct span bytes = span_range(buf_span(&s->constants), value.bytes);
	bool continues = bytes.len && value.width == s->stored_width;

	s->stored_width = value.width;
	bytes.len = min_size(bytes.len, LONGEST_STORE * value.width);
	for (size_t at = 0; at < bytes.len; at += value.width)
		if (!stored_characters_add(&s->characters, span_cut(bytes, at, value.width), err))
			return false;
	if (!continues && !buf_append(&s->text, (struct span){ .data = &nul, .len = 1 }, err))
		return false;
	return buf_append(&s->text, bytes, err);
}

size_t call_type_operand(const struct bitstream *b)
{
	return bitstream_operand(b, 1) & CALL_HAS_FLAGS ? 3 : 2;
}

bool stores_is_debug_note(const struct stores *s, const struct bitstream *b)
{
	if (b->code == INSTRUCTION_CALL)
		return type_at(s, bitstream_operand(b, call_type_operand(b))).is_metadata;
	return b->code >= INSTRUCTION_FIRST_DEBUG_RECORD &&
	       b->code <= INSTRUCTION_LAST_DEBUG_RECORD;
}

static bool defines_value(const struct stores *s, const struct bitstream *b)
{
	switch (b->code) {
	case INSTRUCTION_CALL:
		return !type_at(s, bitstream_operand(b, call_type_operand(b))).is_void;
	case INSTRUCTION_INVOKE:
		return !type_at(s, bitstream_operand(b, 4)).is_void;
	case INSTRUCTION_CALL_BRANCH:
		return !type_at(s, bitstream_operand(b, 4 + bitstream_operand(b, 3))).is_void;
	case INSTRUCTION_BLOCK_COUNT:
	case INSTRUCTION_RETURN:
	case INSTRUCTION_BRANCH:
	case INSTRUCTION_SWITCH:
	case INSTRUCTION_UNREACHABLE:
	case INSTRUCTION_INDIRECT_BRANCH:
	case INSTRUCTION_SAME_LOCATION:
	case INSTRUCTION_LOCATION:
	case INSTRUCTION_FENCE:
	case INSTRUCTION_RESUME:
	case INSTRUCTION_ATOMIC_STORE:
	case INSTRUCTION_CLEANUP_RETURN:
	case INSTRUCTION_CATCH_RETURN:
	case INSTRUCTION_OPERAND_BUNDLE:
	case INSTRUCTION_BLOCK_USERS:
		return false;
	default:
		return !stores_is_debug_note(s, b);
	}
}

static bool learn_record(struct stores *s, const struct bitstream *b, struct error *err)
{
	switch (b->block) {
	case BLOCK_TYPES:
		return learn_type(s, b, err);
	case BLOCK_MODULE:
		return learn_symbol(s, b, err);
	case BLOCK_CONSTANTS:
		return learn_constant(s, b, err);
	case BLOCK_FUNCTION:
		return b->code == INSTRUCTION_STORE ? learn_store(s, b, err)
						    : add_values(s, defines_value(s, b), err);
	default:
		return true;
	}
}

bool stores_learn(struct stores *s, const struct bitstream *b, struct error *err)
{
	if (b->event == BIT_RECORD)
		return learn_record(s, b, err);
	if (b->event == BIT_ENTER && b->block == BLOCK_MODULE)
		s->types.len = s->values.len = s->bodies.len = s->next_body = s->module_values = 0;
	if (b->event == BIT_ENTER && b->block == BLOCK_CONSTANTS)
		s->constant_width = sizeof(uint32_t);
	if (b->event == BIT_LEAVE && b->block == BLOCK_FUNCTION)
		s->values.len = min_size(s->values.len, s->module_values);
	if (b->event != BIT_ENTER || b->block != BLOCK_FUNCTION)
		return true;
	s->text.len = s->characters.bytes.len = s->characters.numbers.len = 0;
	s->function_at = b->at;
	s->module_values = s->values.len;
	return s->next_body == s->bodies.len || add_values(s, s->bodies.at[s->next_body++], err);
}

void stores_free(struct stores *s)
{
	buf_free(&s->text);
	stored_characters_free(&s->characters);
	buf_free(&s->constants);
	free(s->types.at);
	free(s->values.at);
	free(s->bodies.at);
}
