#include "code/bitcode/metadata.h"

#include "code/bitcode/ids.h"

/* Operands that hold a string's id plus one. */
static const struct {
	uint8_t code, operand, use;
} string_operands[] = {
	{ .code = METADATA_FILE, .operand = 1, .use = STRING_USE_FILE },
	{ .code = METADATA_FILE, .operand = 2, .use = STRING_USE_FILE },
	{ .code = METADATA_FILE, .operand = 4, .use = STRING_USE_FILE },
	{ .code = METADATA_FILE, .operand = 5, .use = STRING_USE_FILE },
	{ .code = METADATA_COMPILE_UNIT, .operand = 3, .use = STRING_USE_COMPILER },
	{ .code = METADATA_COMPILE_UNIT, .operand = 5, .use = STRING_USE_FLAGS },
	{ .code = METADATA_COMPILE_UNIT, .operand = 7, .use = STRING_USE_FILE },
	{ .code = METADATA_COMPILE_UNIT, .operand = 20, .use = STRING_USE_FILE },
	{ .code = METADATA_COMPILE_UNIT, .operand = 21, .use = STRING_USE_FILE },
	{ .code = METADATA_MACRO, .operand = 3, .use = STRING_USE_NAME },
	{ .code = METADATA_MACRO, .operand = 4, .use = STRING_USE_NAME },
	{ .code = METADATA_ENUMERATOR, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_DERIVED_TYPE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_COMPOSITE_TYPE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_COMPOSITE_TYPE, .operand = 15, .use = STRING_USE_LINK_NAME },
	{ .code = METADATA_SUBPROGRAM, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_SUBPROGRAM, .operand = 3, .use = STRING_USE_LINK_NAME },
	{ .code = METADATA_NAMESPACE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_TEMPLATE_TYPE, .operand = 1, .use = STRING_USE_NAME },
	{ .code = METADATA_TEMPLATE_VALUE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_GLOBAL_VARIABLE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_GLOBAL_VARIABLE, .operand = 3, .use = STRING_USE_LINK_NAME },
	{ .code = METADATA_LOCAL_VARIABLE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_LABEL, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_IMPORTED_ENTITY, .operand = 5, .use = STRING_USE_NAME },
	{ .code = METADATA_MODULE, .operand = 3, .use = STRING_USE_NAME },
	{ .code = METADATA_MODULE, .operand = 4, .use = STRING_USE_FILE },
	{ .code = METADATA_MODULE, .operand = 5, .use = STRING_USE_FILE },
	{ .code = METADATA_MODULE, .operand = 6, .use = STRING_USE_FILE },
	{ .code = METADATA_STRING_TYPE, .operand = 2, .use = STRING_USE_NAME },
	{ .code = METADATA_COMMON_BLOCK, .operand = 3, .use = STRING_USE_NAME },
};

static size_t string_at(const struct metadata *m, uint64_t id)
{
	return id < m->string_of.len ? m->string_of.at[id] : 0;
}

static void mark(struct metadata *m, uint64_t id, unsigned use)
{
	if (string_at(m, id))
		m->strings.at[string_at(m, id) - 1].uses |= use;
}

static bool learn_strings(struct metadata *m, const struct bitstream *b, struct error *err)
{
	if (b->ops.len != 2 || b->ops.at[1] > b->blob.len)
		return fail(err, ST_CORRUPT, "the bitcode's metadata strings are damaged");

	struct span lengths = span_cut(b->blob, 0, b->ops.at[1]);
	struct cursor texts = { .rest = span_from(b->blob, lengths.len) };
	size_t at = 0;
	for (uint64_t left = b->ops.at[0], len; left; left--) {
		if (!bitstream_vbr(lengths, &at, 6, &len) || len > texts.rest.len)
			return fail(err, ST_CORRUPT, "the bitcode's metadata strings are damaged");
		if (!vec_push(&m->strings, err,
			      (struct metadata_string){ .text = cursor_take(&texts, len) }) ||
		    !vec_push(&m->string_of, err, m->strings.len))
			return false;
	}
	/* Anything after the last string is still looked at. */
	return vec_push(&m->strings, err, (struct metadata_string){ .text = texts.rest });
}

static bool record_spells(const struct bitstream *b, const char *name)
{
	size_t i = 0;

	while (i < b->ops.len && name[i] && b->ops.at[i] == (uint8_t)name[i])
		i++;
	return i == b->ops.len && !name[i];
}

static bool learn_metadata(struct metadata *m, const struct bitstream *b, struct error *err)
{
	size_t lone_string = 0;

	switch (b->code) {
	case METADATA_OLD_STRING:
		return fail(err, ST_CORRUPT, "bitcode older than LLVM 3.9");
	case METADATA_STRINGS:
		return learn_strings(m, b, err);
	case METADATA_NAME:
		m->next_named_use = record_spells(b, "llvm.ident")         ? STRING_USE_COMPILER
				    : record_spells(b, "llvm.commandline") ? STRING_USE_FLAGS
				    : record_spells(b, "llvm.printf.fmts") ? STRING_USE_PRINTF
									   : 0;
		return true;
	case METADATA_NAMED_NODE:
		m->prints |= m->next_named_use == STRING_USE_PRINTF;
		vec_each(id, &b->ops)
			mark(m, *id, m->next_named_use);
		return true;
	case METADATA_KIND:
	case METADATA_GLOBAL_ATTACHMENT:
	case METADATA_INDEX_OFFSET:
	case METADATA_INDEX:
		return true;
	case METADATA_NODE:
	case METADATA_DISTINCT_NODE:
		vec_each(id, &b->ops)
			mark(m, *id - 1, STRING_USE_NODE);
		lone_string = b->ops.len == 1 ? string_at(m, b->ops.at[0] - 1) : 0;
		break;
	default:
		for (size_t i = 0; i < COUNT_OF(string_operands); i++)
			if (string_operands[i].code == b->code &&
			    string_operands[i].operand < b->ops.len)
				mark(m, b->ops.at[string_operands[i].operand] - 1,
				     string_operands[i].use);
	}
	return vec_push(&m->string_of, err, lone_string);
}

/* The debug intrinsics take only metadata. One that takes it beside values, such as a rounding
 * mode, is given a bare string that no record here points to. */
static bool learn_type(struct metadata *m, const struct bitstream *b, struct error *err)
{
	size_t of_metadata = 0;

	if (b->code == TYPE_COUNT || b->code == TYPE_STRUCT_NAME)
		return true;
	for (size_t i = 2; b->code == TYPE_FUNCTION && i < b->ops.len; i++)
		of_metadata += b->ops.at[i] < m->type_is_metadata.len &&
			       m->type_is_metadata.at[b->ops.at[i]];
	m->strings_as_operands |= of_metadata && of_metadata < b->ops.len - 2;
	return vec_push(&m->type_is_metadata, err, b->code == TYPE_METADATA);
}

bool metadata_learn(struct metadata *m, const struct bitstream *b, struct error *err)
{
	if (b->event == BIT_ENTER && b->block == BLOCK_MODULE)
		m->string_of.len = m->module_ids = m->type_is_metadata.len = 0;
	else if (b->event == BIT_ENTER && b->block == BLOCK_FUNCTION)
		m->module_ids = m->string_of.len;
	else if (b->event == BIT_LEAVE && b->block == BLOCK_FUNCTION)
		m->string_of.len = m->module_ids;
	else if (b->event == BIT_RECORD && b->block == BLOCK_METADATA)
		return learn_metadata(m, b, err);
	else if (b->event == BIT_RECORD && b->block == BLOCK_TYPES)
		return learn_type(m, b, err);
	return true;
}

bool metadata_is_hashed_format(const struct metadata_string *string)
{
	return string->uses & STRING_USE_PRINTF && span_starts(string->text, "0:0:") &&
	       span_has(string->text, ",");
}

void metadata_free(struct metadata *m)
{
	free(m->strings.at);
	free(m->string_of.at);
	free(m->type_is_metadata.at);
}
