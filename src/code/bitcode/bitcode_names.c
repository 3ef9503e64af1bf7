#include "code/code_names.h"

#include "base/word.h"
#include "code/bitcode/bitcode.h"
#include "code/bitcode/ids.h"
#include "code/vocabulary.h"

enum { MODULE_ASSEMBLY = 4 };
enum { CONSTANT_OLDEST_INLINE_ASM = 23 };

/* The linker's symbol table: where its header locates the symbols, and the size of one. */
enum { LINKER_SYMBOLS_AT = 28, LINKER_SYMBOL_SIZE = 24 };

/* Records name strings by their place in a table that comes after them. */
struct reference {
	uint64_t offset, size;
	enum name_use use;
};

struct gatherer {
	struct bitstream b;
	VEC(struct reference) pending;
	size_t budget;
	struct buf text;
	struct code_names *names;
	struct error *err;
};

static enum name_use use_of(const struct bitstream *b)
{
	if (b->code == MODULE_COMDAT || b->ops.len < 6)
		return NAME_LOCAL;

	uint64_t linkage = b->ops.at[5];
	if (b->code == MODULE_FUNCTION && b->ops.at[4]) /* only a prototype */
		return NAME_IMPORTED;
	if (b->code == MODULE_VARIABLE && !b->ops.at[4]) /* no initializer */
		return NAME_IMPORTED;
	if (linkage == LINKAGE_AVAILABLE_EXTERNALLY)
		return NAME_IMPORTED;
	return linkage == LINKAGE_INTERNAL || linkage == LINKAGE_PRIVATE ? NAME_LOCAL
									 : NAME_EXPORTED;
}

static bool refer(struct gatherer *g, uint64_t offset, uint64_t size, enum name_use use)
{
	return vec_push(&g->pending, g->err,
			(struct reference){ .offset = offset, .size = size, .use = use });
}

static bool add_fixed(struct gatherer *g, struct span text, const char *place)
{
	struct code_name copy = { .use = NAME_FIXED, .place = place };

	copy.text.data = (uint8_t *)arena_copy(&g->names->copies, text, g->err);
	copy.text.len = text.len;
	return copy.text.data && code_names_add(g->names, copy, g->err);
}

static bool add_assembly(struct gatherer *g, size_t length_at)
{
	if (!bitstream_text(&g->b, &g->text, g->err))
		return false;

	struct span text = span_from(buf_span(&g->text), min_size(length_at + 1, g->text.len));
	if (text.len)
		text.len = min_size(text.len, g->b.ops.at[length_at]);
	return add_fixed(g, text, "inline assembly");
}

static bool read_module_record(struct gatherer *g)
{
	const struct bitstream *b = &g->b;

	if (bitcode_is_symbol(b) && b->ops.len >= 2)
		return refer(g, b->ops.at[0], b->ops.at[1], use_of(b));
	if (b->code != MODULE_ASSEMBLY)
		return true;
	return bitstream_text(b, &g->text, g->err) &&
	       add_fixed(g, buf_span(&g->text), "module assembly");
}

/* It repeats the names, and has some of its own, such as ".L" and a private symbol's. */
static bool read_linker_table(struct gatherer *g, struct span table)
{
	if (!span_holds(table, LINKER_SYMBOLS_AT, 8))
		return true;

	size_t at = le32(table.data + LINKER_SYMBOLS_AT);
	for (size_t left = le32(table.data + LINKER_SYMBOLS_AT + 4); left; left--) {
		if (!span_holds(table, at, LINKER_SYMBOL_SIZE))
			return fail(g->err, ST_CORRUPT, "the bitcode's symbol table is damaged");
		if (!refer(g, le32(table.data + at), le32(table.data + at + 4), NAME_LOCAL))
			return false;
		at += LINKER_SYMBOL_SIZE;
	}
	return true;
}

static bool read_string_table(struct gatherer *g, struct span table)
{
	vec_each(r, &g->pending) {
		if (!span_holds(table, r->offset, r->size) || r->size > g->budget)
			return fail(g->err, ST_CORRUPT, "a bitcode name is outside its table");
		g->budget -= r->size;

		struct code_name name = { .text = span_cut(table, r->offset, r->size),
					  .use = r->use,
					  .place = "string table" };
		g->names->has_coverage |= span_is(name.text, "__llvm_prf_nm");
		if (!code_names_add(g->names, name, g->err))
			return false;
	}
	g->pending.len = 0;
	return true;
}

static bool read_record(struct gatherer *g)
{
	const struct bitstream *b = &g->b;

	switch (b->block) {
	case BLOCK_MODULE:
		return read_module_record(g);
	case BLOCK_CONSTANTS:
		if (b->code == CONSTANT_OLDEST_INLINE_ASM || b->code == CONSTANT_OLD_INLINE_ASM)
			return add_assembly(g, 1);
		return b->code == CONSTANT_INLINE_ASM ? add_assembly(g, 2) : true;
	case BLOCK_SYMBOL_TABLE:
		return read_linker_table(g, b->blob);
	case BLOCK_STRING_TABLE:
		return b->blob.data ? read_string_table(g, b->blob) : true;
	default:
		return true;
	}
}

/* An argument's or a type's name, as in "Tile*", or an alias scope, as in "gemm: %out". The
 * compiler's own strings have dots, dashes or spaces, or are listed above. */
static bool starts_with_name(struct span text)
{
	struct span first = word_first(text);

	if (!first.len || first.data != text.data || is_digit(first.data[0]))
		return false;
	if (first.len == text.len)
		return !is_keyword(first);
	return is_one_of(text.data[first.len], ":*<");
}

bool bitcode_names(struct span bytes, const struct limits *limits, struct code_names *names,
		   struct error *err)
{
	struct gatherer g = { .budget = 16 * bytes.len, .names = names, .err = err };
	struct bitcode bitcode = { 0 };
	bool ok = bitcode_parse(bytes, &bitcode, err);

	(void)limits;
	names->image_parses = ok;
	bitstream_start(&g.b, bitcode.stream);
	for (bool done = false; ok && !done; done = g.b.event == BIT_DONE) {
		ok = bitstream_next(&g.b, err);
		if (ok && g.b.event == BIT_RECORD)
			ok = read_record(&g);
	}
	vec_each(string, &bitcode.metadata.strings) {
		struct code_name name = { .text = string->text,
					  .use = NAME_WORDS,
					  .place = "metadata" };

		ok = ok && code_names_add_mangled(names, name, starts_with_name(name.text), err);
	}
	bitstream_free(&g.b);
	bitcode_free(&bitcode);
	free(g.pending.at);
	buf_free(&g.text);
	return ok;
}
