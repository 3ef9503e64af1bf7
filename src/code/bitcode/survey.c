/* The first pass over bitcode: proves that it parses to its end, and learns what its strings are.
 */
#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"

enum { CALL_SPIR_KERNEL = 76, CALL_AMDGPU_KERNEL = 91 };
/* Where the header of the linker's symbol table has an offset and a size. */
enum { SYMBOL_TABLE_PRODUCER = 4, SYMBOL_TABLE_SOURCE_NAME = 52 };

/* Records name strings by their place in a table that comes after them. */
struct reference {
	uint64_t offset, size;
	enum table_string_role role;
};

struct survey {
	struct bitcode *bitcode;
	struct bitstream b;
	VEC(struct reference) pending;
	size_t modules, budget;
	struct error *err;
};

static bool learn_symbol(struct survey *s)
{
	const struct bitstream *b = &s->b;
	const uint64_t *op = b->ops.at;

	if (b->code != MODULE_VARIABLE && b->code != MODULE_FUNCTION && b->code != MODULE_COMDAT &&
	    b->code != MODULE_ALIAS && b->code != MODULE_IFUNC)
		return true;
	if (b->ops.len < 2)
		return fail(s->err, ST_CORRUPT, "a bitcode symbol has no name");

	bool is_kernel = b->code == MODULE_FUNCTION && b->ops.len > 4 && !op[4] &&
			 (op[3] == CALL_AMDGPU_KERNEL || op[3] == CALL_SPIR_KERNEL);
	return vec_push(
		&s->pending, s->err,
		(struct reference){ op[0], op[1], is_kernel ? STRING_KERNEL : STRING_SYMBOL });
}

static bool learn_symbol_table(struct survey *s, struct span table, size_t at,
			       enum table_string_role role)
{
	return !span_holds(table, at, 8) ||
	       vec_push(&s->pending, s->err,
			(struct reference){ le32(table.data + at), le32(table.data + at + 4),
					    role });
}

static bool learn_string_table(struct survey *s, struct span table)
{
	vec_each(r, &s->pending) {
		if (!span_holds(table, r->offset, r->size) || r->size > s->budget)
			return fail(s->err, ST_CORRUPT,
				    "a bitcode name is outside the string table");
		s->budget -= r->size;
		if (r->size && !vec_push(&s->bitcode->strings, s->err,
					 (struct table_string){ span_cut(table, r->offset, r->size),
								r->role }))
			return false;
	}
	s->pending.len = 0;
	return vec_push(&s->bitcode->string_tables, s->err, table);
}

static bool learn_record(struct survey *s)
{
	const struct bitstream *b = &s->b;

	switch (b->block) {
	case BLOCK_FUNCTION:
		digest_add(&s->bitcode->code_hash,
			   (struct span){ (uint8_t *)b->ops.at, b->ops.len * sizeof *b->ops.at });
		s->bitcode->code_hash.bytes[0] ^= (uint8_t)b->code;
		return true;
	case BLOCK_MODULE:
		return learn_symbol(s);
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

bool bitcode_survey(struct span file, struct bitcode *bitcode_ret, struct error *err)
{
	struct survey s = { bitcode_ret, .budget = 16 * file.len, .err = err };

	if (!bitstream_locate(file, &bitcode_ret->stream, err))
		return false;
	bitstream_start(&s.b, bitcode_ret->stream);

	bool ok;
	while ((ok = bitstream_next(&s.b, err)) && s.b.event != BIT_DONE) {
		s.modules += s.b.event == BIT_LEAVE && s.b.block == BLOCK_MODULE;
		ok = metadata_learn(&bitcode_ret->metadata, &s.b, err) &&
		     (s.b.event != BIT_RECORD || learn_record(&s));
		if (!ok)
			break;
	}
	if (ok && (!s.modules || s.pending.len))
		ok = fail(err, ST_CORRUPT, "the bitcode lacks its module or its string table");
	vec_sort(&bitcode_ret->strings, by_position);
	free(s.pending.at);
	bitstream_free(&s.b);
	return ok;
}

void bitcode_free(struct bitcode *bitcode)
{
	metadata_free(&bitcode->metadata);
	free(bitcode->strings.at);
	free(bitcode->string_tables.at);
}
