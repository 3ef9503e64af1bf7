/* The first pass over bitcode: proves that all of it parses, and learns what its strings are. */
#include "code/bitcode/bitcode.h"

#include "base/activity.h"
#include "code/bitcode/ids.h"

enum { CALL_SPIR_KERNEL = 76, CALL_AMDGPU_KERNEL = 91 };
/* Where the header of the linker's symbol table has an offset and a size. */
enum { SYMBOL_TABLE_PRODUCER = 4, SYMBOL_TABLE_SOURCE_NAME = 52 };

/* Records name strings by their place in a table that comes after them. */
struct name_reference {
	uint64_t offset, size;
	enum table_string_role role;
	bool defines_variable;
};

struct bitcode_parser {
	struct bitcode *bitcode;
	struct bitstream b;
	VEC(struct name_reference) pending;
	struct variables variables;
	size_t budget; /* of bytes that names may cover, since they can overlap */
	struct error *err;
};

bool bitcode_is_global(const struct bitstream *b)
{
	return b->block == BLOCK_MODULE &&
	       (b->code == MODULE_VARIABLE || b->code == MODULE_FUNCTION ||
		b->code == MODULE_ALIAS || b->code == MODULE_IFUNC);
}

bool bitcode_is_symbol(const struct bitstream *b)
{
	return bitcode_is_global(b) || (b->block == BLOCK_MODULE && b->code == MODULE_COMDAT);
}

bool bitcode_is_byte_array(const struct bitstream *b)
{
	return b->block == BLOCK_CONSTANTS &&
	       (b->code == CONSTANT_STRING || b->code == CONSTANT_C_STRING);
}

bool bitcode_text(const struct bitstream *b, struct buf *text_ret, struct error *err)
{
	bool is_c_string = b->block == BLOCK_CONSTANTS && b->code == CONSTANT_C_STRING;
	uint8_t nul = 0;

	return bitstream_text(b, text_ret, err) &&
	       buf_append(text_ret, (struct span){ .data = &nul, .len = is_c_string }, err);
}

static bool defines_kernel(const struct bitstream *b)
{
	uint64_t convention = bitstream_operand(b, FUNCTION_CONVENTION);

	return b->code == MODULE_FUNCTION && b->ops.len > FUNCTION_IS_DECLARED &&
	       !b->ops.at[FUNCTION_IS_DECLARED] &&
	       (convention == CALL_AMDGPU_KERNEL || convention == CALL_SPIR_KERNEL);
}

static bool defines_variable(const struct bitstream *b)
{
	uint64_t linkage = bitstream_operand(b, VARIABLE_LINKAGE);

	return b->code == MODULE_VARIABLE && bitstream_operand(b, VARIABLE_VALUE) &&
	       linkage != LINKAGE_APPENDING && linkage != LINKAGE_PRIVATE;
}

static bool learn_symbol(struct bitcode_parser *s)
{
	const struct bitstream *b = &s->b;

	if (b->ops.len < 2)
		return fail(s->err, ST_CORRUPT, "a bitcode symbol has no name");
	return vec_push(
		&s->pending, s->err,
		(struct name_reference){ .offset = b->ops.at[0],
					 .size = b->ops.at[1],
					 .role = defines_kernel(b) ? STRING_KERNEL : STRING_SYMBOL,
					 .defines_variable = defines_variable(b) });
}

static bool learn_symbol_table(struct bitcode_parser *s, struct span table, size_t at,
			       enum table_string_role role)
{
	return !span_holds(table, at, 8) ||
	       vec_push(&s->pending, s->err,
			(struct name_reference){ .offset = le32(table.data + at),
						 .size = le32(table.data + at + 4),
						 .role = role });
}

static bool learn_string_table(struct bitcode_parser *s, struct span table)
{
	vec_each(r, &s->pending) {
		if (!span_holds(table, r->offset, r->size) || r->size > s->budget)
			return fail(s->err, ST_CORRUPT,
				    "a bitcode name is outside the string table");
		s->budget -= r->size;

		struct table_string string = { .text = span_cut(table, r->offset, r->size),
					       .role = r->role,
					       .defines_variable = r->defines_variable };
		if (r->size && !vec_push(&s->bitcode->strings, s->err, string))
			return false;
	}
	s->pending.len = 0;
	return vec_push(&s->bitcode->string_tables, s->err, table);
}

static bool learn_record(struct bitcode_parser *s)
{
	const struct bitstream *b = &s->b;

	switch (b->block) {
	case BLOCK_FUNCTION:
		digest_add(&s->bitcode->code_hash,
			   (struct span){ .data = (uint8_t *)b->ops.at,
					  .len = b->ops.len * sizeof *b->ops.at });
		s->bitcode->code_hash.bytes[0] ^= (uint8_t)b->code;
		return true;
	case BLOCK_MODULE:
		if (b->code == MODULE_TRIPLE)
			return bitstream_text(b, &s->bitcode->triple, s->err);
		return !bitcode_is_symbol(b) || learn_symbol(s);
	case BLOCK_SYMBOL_TABLE:
		return learn_symbol_table(s, b->blob, SYMBOL_TABLE_PRODUCER, STRING_PRODUCER) &&
		       learn_symbol_table(s, b->blob, SYMBOL_TABLE_SOURCE_NAME, STRING_SOURCE_NAME);
	case BLOCK_STRING_TABLE:
		return !b->blob.data || learn_string_table(s, b->blob);
	default:
		return true;
	}
}

static int by_position(const void *a, const void *b)
{
	const struct table_string *x = a, *y = b;
	int order = order_of((uintptr_t)x->text.data, (uintptr_t)y->text.data);

	return order ? order : order_of(x->role, y->role);
}

static int by_record(const void *a, const void *b)
{
	return order_of(((const struct bitcode_constant *)a)->record_at,
			((const struct bitcode_constant *)b)->record_at);
}

static int by_record_and_name(const void *a, const void *b)
{
	const struct bitcode_constant *x = a, *y = b;
	int order = by_record(a, b);

	return order ? order : order_of((uintptr_t)x->variable.data, (uintptr_t)y->variable.data);
}

/* LLVM stores equal constants once. One that has several uses is taken for an ordinary variable. */
static void settle_constants(struct bitcode *bitcode)
{
	struct bitcode_constants *list = &bitcode->constants;
	size_t kept = 0;

	vec_sort(list, by_record_and_name);
	vec_each(constant, list) {
		if (!kept || list->at[kept - 1].record_at != constant->record_at)
			list->at[kept++] = *constant;
		else if (list->at[kept - 1].use != constant->use)
			list->at[kept - 1].use = CONSTANT_VARIABLE;
		bitcode->embeds_code |= constant->use == CONSTANT_CODE;
	}
	list->len = kept;
}

struct bitcode_constant bitcode_constant_at(const struct bitcode *bitcode, size_t record_at)
{
	struct bitcode_constant key = { .record_at = record_at, .use = CONSTANT_MEMBER };
	const struct bitcode_constants *list = &bitcode->constants;
	size_t index = vec_first_from(list, &key, by_record);

	return index < list->len && list->at[index].record_at == record_at ? list->at[index] : key;
}

static bool learn_stream(struct bitcode_parser *s)
{
	struct bitstream *b = &s->b;
	size_t modules = 0;

	do {
		if (!activity_continue(s->err) || !bitstream_next(b, s->err) ||
		    !metadata_learn(&s->bitcode->metadata, b, s->err) ||
		    !variables_learn(&s->variables, b, &s->bitcode->constants, s->err))
			return false;
		if (b->event == BIT_RECORD && !learn_record(s))
			return false;
		modules += b->event == BIT_LEAVE && b->block == BLOCK_MODULE;
	} while (b->event != BIT_DONE);
	if (!modules || s->pending.len)
		return fail(s->err, ST_CORRUPT, "the bitcode lacks its module or its string table");
	return true;
}

bool bitcode_parse(struct span file, struct bitcode *bitcode_ret, struct error *err)
{
	struct bitcode_parser s = { .bitcode = bitcode_ret, .budget = 16 * file.len, .err = err };

	if (!bitstream_locate(file, &bitcode_ret->stream, err))
		return false;
	bitstream_start(&s.b, bitcode_ret->stream);

	bool ok = learn_stream(&s);

	vec_sort(&bitcode_ret->strings, by_position);
	settle_constants(bitcode_ret);
	free(s.pending.at);
	variables_free(&s.variables);
	bitstream_free(&s.b);
	return ok;
}

void bitcode_free(struct bitcode *bitcode)
{
	metadata_free(&bitcode->metadata);
	free(bitcode->constants.at);
	buf_free(&bitcode->triple);
	free(bitcode->strings.at);
	free(bitcode->string_tables.at);
}
