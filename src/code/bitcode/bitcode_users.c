#include "base/activity.h"
#include "code/array_users.h"
#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"
#include "code/bitcode/stores.h"

/* Casts and offsets around one address. */
#define EXPRESSIONS_MOST 64
#define ALL UINT8_MAX

/* The numbers of values here are one too high, so that 0 is none. */
struct value {
	size_t array_at; /* of an array of bytes: the place of its record */
	size_t initial;  /* of a variable */
	size_t base;     /* of a cast or an offset */
};

struct unnamed_user {
	size_t array;
	struct range name; /* in the string table that is still to come */
};

struct user_search {
	struct bitstream b;
	struct stores stores;     /* counts the values */
	VEC(struct value) values; /* the module's, and then the function's */
	VEC(size_t) in_data;      /* values that data holds; they may be defined later */
	VEC(struct range) bodies; /* the names of the functions that have one */
	VEC(struct unnamed_user) unnamed;
	struct error *err;
};

/* Where the values are among an instruction's operands. Of any other, all operands may be. */
static const struct {
	uint8_t code, first, count;
} operands[] = {
	{ .code = INSTRUCTION_BLOCK_COUNT },
	{ .code = INSTRUCTION_BRANCH },
	{ .code = INSTRUCTION_SWITCH },
	{ .code = INSTRUCTION_ALLOCATE },
	{ .code = INSTRUCTION_FENCE },
	{ .code = INSTRUCTION_LOCATION },
	{ .code = INSTRUCTION_CAST, .count = 1 },
	{ .code = INSTRUCTION_LOAD, .count = 1 },
	{ .code = INSTRUCTION_ATOMIC_LOAD, .count = 1 },
	{ .code = INSTRUCTION_EXTRACT_VALUE, .count = 1 },
	{ .code = INSTRUCTION_UNARY, .count = 1 },
	{ .code = INSTRUCTION_BINARY, .count = 2 },
	{ .code = INSTRUCTION_COMPARE, .count = 2 },
	{ .code = INSTRUCTION_INSERT_VALUE, .count = 2 },
	{ .code = INSTRUCTION_STORE, .count = 2 },
	{ .code = INSTRUCTION_ATOMIC_STORE, .count = 2 },
	{ .code = INSTRUCTION_ATOMIC_CHANGE, .count = 2 },
	{ .code = INSTRUCTION_SELECT, .count = 3 },
	{ .code = INSTRUCTION_OFFSET, .first = 2, .count = ALL },
};

static struct value value_at(const struct user_search *s, size_t number)
{
	return number - 1 < s->values.len ? s->values.at[number - 1] : (struct value){ 0 };
}

static bool add_user(struct user_search *s, size_t number, struct range name)
{
	struct value value = value_at(s, number);

	for (unsigned steps = 0; value.base && steps < EXPRESSIONS_MOST; steps++)
		value = value_at(s, value.base);

	struct unnamed_user user = { .array = value_at(s, value.initial).array_at, .name = name };
	return !user.array || vec_push(&s->unnamed, s->err, user);
}

/* An instruction names a value by how many were defined since. */
static bool add_operand(struct user_search *s, uint64_t back)
{
	size_t body = s->stores.next_body - 1;

	return add_user(s, s->values.len + 1 - back,
			body < s->bodies.len ? s->bodies.at[body] : (struct range){ 0 });
}

static bool read_instruction(struct user_search *s)
{
	const struct bitstream *b = &s->b;
	size_t at = 0, count = SIZE_MAX;
	bool ok = true;

	if (stores_is_debug_note(&s->stores, b))
		return true;
	/* Its operands are a type, and then pairs of a signed number and a block. */
	for (size_t i = 1; b->code == INSTRUCTION_PHI && ok && i < b->ops.len; i += 2)
		ok = b->ops.at[i] & 1 || add_operand(s, b->ops.at[i] >> 1);
	if (b->code == INSTRUCTION_PHI)
		return ok;
	if (b->code == INSTRUCTION_CALL)
		at = call_type_operand(b) + 1;
	for (size_t i = 0; i < COUNT_OF(operands); i++) {
		if (operands[i].code == b->code) {
			at = operands[i].first;
			count = operands[i].count == ALL ? SIZE_MAX : operands[i].count;
		}
	}
	for (; ok && count && at < b->ops.len; at++) {
		uint32_t back = (uint32_t)b->ops.at[at];

		/* A value that is defined later may be followed by its type. */
		if (back && back <= s->values.len) {
			ok = add_operand(s, back);
			count--;
		}
	}
	return ok;
}

static bool read_constant(struct user_search *s, struct value *value_ret)
{
	const struct bitstream *b = &s->b;

	switch (b->code) {
	case CONSTANT_CAST:
	case CONSTANT_OLD_OFFSET:
	case CONSTANT_OLD_OFFSET_IN_BOUNDS:
		value_ret->base = bitstream_operand(b, 2) + 1;
		return true;
	case CONSTANT_OFFSET:
		value_ret->base = bitstream_operand(b, 3) + 1;
		return true;
	case CONSTANT_SET_TYPE:
	case CONSTANT_INTEGER:
	case CONSTANT_WIDE_INTEGER:
	case CONSTANT_FLOAT:
	case CONSTANT_STRING:
	case CONSTANT_C_STRING:
	case CONSTANT_DATA:
	case CONSTANT_OLD_INLINE_ASM:
	case CONSTANT_INLINE_ASM:
		value_ret->array_at = bitcode_is_byte_array(b) ? b->record_at : 0;
		return true;
	default:
		vec_each(operand, &b->ops)
			if (!vec_push(&s->in_data, s->err, *operand + 1))
				return false;
		return true;
	}
}

static bool read_global(struct user_search *s, struct value *value_ret)
{
	const struct bitstream *b = &s->b;
	struct range name = { .from = bitstream_operand(b, 0),
			      .to = bitstream_operand(b, 0) + bitstream_operand(b, 1) };

	if (b->code == MODULE_FUNCTION)
		return bitstream_operand(b, FUNCTION_IS_DECLARED) ||
		       vec_push(&s->bodies, s->err, name);
	if (b->code == MODULE_VARIABLE)
		value_ret->initial = bitstream_operand(b, VARIABLE_VALUE);
	return vec_push(&s->in_data, s->err,
			b->code == MODULE_VARIABLE ? value_ret->initial
						   : bitstream_operand(b, ALIAS_TARGET) + 1);
}

static bool name_users(struct user_search *s, struct span names, struct array_users *users)
{
	vec_each(unnamed, &s->unnamed) {
		struct array_user user = { .array = unnamed->array };

		if (span_holds(names, unnamed->name.from, unnamed->name.to - unnamed->name.from))
			user.function = span_range(names, unnamed->name);
		if (!vec_push(&users->list, s->err, user))
			return false;
	}
	s->unnamed.len = 0;
	return true;
}

static bool read_event(struct user_search *s, struct value *value_ret, struct array_users *users)
{
	const struct bitstream *b = &s->b;
	bool ok = true;

	if (b->event == BIT_ENTER && b->block == BLOCK_MODULE)
		s->bodies.len = s->in_data.len = 0;
	if (b->event == BIT_LEAVE && b->block == BLOCK_CONSTANTS) {
		vec_each(number, &s->in_data)
			ok = ok && add_user(s, *number, (struct range){ 0 });
		s->in_data.len = 0;
	}
	if (b->event != BIT_RECORD)
		return ok;
	switch (b->block) {
	case BLOCK_MODULE:
		return !bitcode_is_global(b) || read_global(s, value_ret);
	case BLOCK_CONSTANTS:
		return read_constant(s, value_ret);
	case BLOCK_FUNCTION:
		return read_instruction(s);
	case BLOCK_STRING_TABLE:
		return name_users(s, b->blob, users);
	default:
		return true;
	}
}

bool bitcode_find_users(struct array_users *users, struct error *err)
{
	const struct bitcode *bitcode = users->module;
	struct user_search s = { .err = err };
	bool ok = true;

	bitstream_start(&s.b, bitcode->stream);
	for (bool is_done = false; ok && !is_done; is_done = s.b.event == BIT_DONE) {
		struct value value = { 0 };

		ok = activity_continue(err) && bitstream_next(&s.b, err) &&
		     read_event(&s, &value, users) && stores_learn(&s.stores, &s.b, err);
		s.values.len = min_size(s.values.len, s.stores.values.len);
		while (ok && s.values.len < s.stores.values.len)
			ok = vec_push(&s.values, err, value);
	}
	bitstream_free(&s.b);
	stores_free(&s.stores);
	free(s.values.at);
	free(s.in_data.at);
	free(s.bodies.at);
	free(s.unnamed.at);
	return ok;
}
