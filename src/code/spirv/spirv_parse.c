/* The first pass over SPIR-V: proves that it parses to its end, and learns what its ids are. */
#include "code/spirv/spirv.h"

/* The specification's limit on ids. A module that is larger may go past it. */
#define USUAL_BOUND 4194304

/* The instructions of the debug sets. */
enum {
	DEBUG_COMPILATION_UNIT = 1,
	DEBUG_BASIC_TYPE = 2,
	DEBUG_TYPEDEF = 7,
	DEBUG_ENUM = 9,
	DEBUG_COMPOSITE = 10,
	DEBUG_MEMBER = 11,
	DEBUG_TEMPLATE_PARAMETER = 15,
	DEBUG_TEMPLATE_TEMPLATE = 16,
	DEBUG_TEMPLATE_PACK = 17,
	DEBUG_GLOBAL = 18,
	DEBUG_DECLARATION = 19,
	DEBUG_FUNCTION = 20,
	DEBUG_BLOCK = 21,
	DEBUG_LOCAL = 26,
	DEBUG_MACRO = 32,
	DEBUG_IMPORT = 34,
	DEBUG_SOURCE = 35,
	DEBUG_MODULE = 36,
	DEBUG_SOURCE_CONTINUED = 102,
	DEBUG_BUILD_IDENTIFIER = 105,
	DEBUG_STORAGE_PATH = 106,
	DEBUG_ENTRY_POINT = 107,
};

#define FIRST_ENUMERATOR 8

struct spirv_op spirv_op_at(const struct spirv *module, size_t at)
{
	size_t count = le16(module->words.data + at + 2);

	return (struct spirv_op){ .code = le16(module->words.data + at),
				  .bytes = span_cut(module->words, at, 4 * count),
				  .count = count };
}

uint32_t spirv_word(struct spirv_op op, size_t index)
{
	return index < op.count ? le32(op.bytes.data + 4 * index) : 0;
}

struct span spirv_tail(struct spirv_op op, size_t index)
{
	return span_from(op.bytes, 4 * min_size(index, op.count));
}

struct spirv_id spirv_id(const struct spirv *module, uint32_t id)
{
	return id < module->bound ? module->ids[id] : (struct spirv_id){ 0 };
}

size_t spirv_text_index(unsigned code)
{
	switch (code) {
	case OP_SOURCE_CONTINUED:
	case OP_MODULE_PROCESSED:
		return 1;
	case OP_STRING:
	case OP_NAME:
		return 2;
	case OP_MEMBER_NAME:
		return 3;
	case OP_SOURCE:
		return 4;
	default:
		return 0;
	}
}

static void mark(struct spirv *module, uint32_t id, unsigned role)
{
	if (id && id < module->bound)
		module->ids[id].roles |= (uint16_t)role;
}

static unsigned operand_role(uint32_t instruction, size_t operand)
{
	if (instruction == DEBUG_SOURCE || instruction == DEBUG_SOURCE_CONTINUED ||
	    instruction == DEBUG_BUILD_IDENTIFIER || instruction == DEBUG_STORAGE_PATH)
		return ROLE_FILE;
	if ((instruction == DEBUG_ENTRY_POINT && operand == 2) ||
	    (instruction == DEBUG_COMPILATION_UNIT && operand == 4))
		return ROLE_COMPILER;
	return instruction == DEBUG_ENTRY_POINT && operand == 3 ? ROLE_FLAGS : ROLE_DEBUG;
}

/* In the sets that mix ids with literal numbers, such as lines, the operands that can name a
 * string: a bit for each, by instruction. */
static bool may_be_string(uint32_t instruction, size_t operand)
{
	enum { NAME = 1 << 0, LINKAGE_NAME = 1 << 6 };
	static const uint16_t operands[] = {
		[DEBUG_BASIC_TYPE] = NAME,
		[DEBUG_TYPEDEF] = NAME,
		[DEBUG_ENUM] = NAME,
		[DEBUG_COMPOSITE] = NAME | LINKAGE_NAME,
		[DEBUG_MEMBER] = NAME,
		[DEBUG_TEMPLATE_PARAMETER] = NAME,
		[DEBUG_TEMPLATE_TEMPLATE] = NAME | 1 << 1,
		[DEBUG_TEMPLATE_PACK] = NAME,
		[DEBUG_GLOBAL] = NAME | LINKAGE_NAME,
		[DEBUG_DECLARATION] = NAME | LINKAGE_NAME,
		[DEBUG_FUNCTION] = NAME | LINKAGE_NAME,
		[DEBUG_BLOCK] = 1 << 4,
		[DEBUG_LOCAL] = NAME,
		[DEBUG_MACRO] = 1 << 2 | 1 << 3,
		[DEBUG_IMPORT] = NAME,
		[DEBUG_SOURCE] = 1 << 0 | 1 << 1,
		[DEBUG_MODULE] = NAME,
	};

	if (instruction == DEBUG_ENUM && operand > FIRST_ENUMERATOR) /* a value, then a name */
		return operand % 2 != FIRST_ENUMERATOR % 2;
	return instruction < COUNT_OF(operands) && operand < 16 &&
	       operands[instruction] >> operand & 1;
}

static void learn_extended(struct spirv *module, struct spirv_op op)
{
	unsigned set = spirv_id(module, spirv_word(op, 3)).roles;
	uint32_t instruction = spirv_word(op, 4);

	/* The arithmetic of OpenCL.std mixes literals with ids, and takes no strings. */
	for (size_t i = 5; i < op.count && set & (ROLE_DEBUG_SET | ROLE_SEMANTIC); i++) {
		if (set & ROLE_HAS_LITERALS && !may_be_string(instruction, i - 5))
			continue;
		mark(module, spirv_word(op, i),
		     set & ROLE_DEBUG_SET ? operand_role(instruction, i - 5) : ROLE_SEMANTIC);
	}
}

static unsigned roles_of_set(struct span name)
{
	if (span_is(name, "OpenCL.std"))
		return 0;
	if (!span_has(name, "DebugInfo") && !span_is(name, "SPIRV.debug"))
		return ROLE_SEMANTIC;
	return span_starts(name, "NonSemantic.") ? ROLE_DEBUG_SET
						 : ROLE_DEBUG_SET | ROLE_HAS_LITERALS;
}

static void set_use(struct spirv *module, uint32_t id, enum constant_use use)
{
	if (id && id < module->bound)
		module->ids[id].use = (uint8_t)use;
}

static void learn_name(struct spirv *module, uint32_t id, struct span tail)
{
	enum constant_use use = constant_use_by_name(span_string(tail));

	module->prints |= span_is(span_string(tail), "__printf_alloc");
	if (use != CONSTANT_VARIABLE)
		set_use(module, id, use);
}

/* Names come before all variables, and so do the constants that are their values. */
static void learn_variable(struct spirv *module, struct spirv_op op)
{
	uint32_t value = spirv_word(op, 4);
	enum constant_use use = spirv_id(module, spirv_word(op, 2)).use,
			  known = spirv_id(module, value).use;

	mark(module, spirv_word(op, 2), ROLE_VARIABLE);
	if (use == CONSTANT_MEMBER || (known != CONSTANT_MEMBER && known != use))
		use = CONSTANT_VARIABLE;
	set_use(module, value, use);
}

static void learn_byte(struct spirv *module, struct spirv_op op)
{
	uint32_t id = spirv_word(op, 2);

	if (!(spirv_id(module, spirv_word(op, 1)).roles & ROLE_BYTE_TYPE) || id >= module->bound ||
	    module->ids[id].roles & ROLE_BYTE)
		return;
	mark(module, id, ROLE_BYTE);
	module->ids[id].byte = (uint8_t)spirv_word(op, 3);
}

static void learn(struct spirv *module, struct spirv_op op)
{
	uint32_t first = spirv_word(op, 1), second = spirv_word(op, 2);

	switch (op.code) {
	case OP_SOURCE:
		mark(module, spirv_word(op, 3), ROLE_FILE);
		break;
	case OP_LINE:
		mark(module, first, ROLE_FILE);
		break;
	case OP_NAME:
		learn_name(module, first, spirv_tail(op, 2));
		break;
	case OP_DECORATE:
		if (second == DECORATION_LINKAGE)
			learn_name(module, first, spirv_tail(op, 3));
		break;
	case OP_VARIABLE:
		learn_variable(module, op);
		break;
	case OP_EXT_INST_IMPORT:
		mark(module, first, roles_of_set(span_string(spirv_tail(op, 2))));
		break;
	case OP_EXT_INST:
		learn_extended(module, op);
		break;
	case OP_TYPE_INT:
		mark(module, first, second == 8 ? ROLE_BYTE_TYPE : 0);
		break;
	case OP_CONSTANT:
	case OP_CONSTANT_NULL:
		learn_byte(module, op);
		break;
	default:
		break;
	}
}

/* A coverage mapping is a header and a table, and the table is the array of bytes. */
static void find_coverage_tables(struct spirv *module)
{
	for (size_t at = 0; at < module->functions_at; at += spirv_op_at(module, at).bytes.len) {
		struct spirv_op op = spirv_op_at(module, at);
		bool is_composite =
			op.code == OP_CONSTANT_COMPOSITE || op.code == OP_SPEC_CONSTANT_COMPOSITE;

		if (is_composite && op.count == 5 &&
		    spirv_id(module, spirv_word(op, 2)).use == CONSTANT_COVERAGE_FILES)
			set_use(module, spirv_word(op, 4), CONSTANT_COVERAGE_FILES);
	}
}

bool spirv_parse(struct span file, struct spirv *module_ret, struct error *err)
{
	if (file.len <= SPIRV_HEADER_SIZE || le32(file.data + 12) > max_size(USUAL_BOUND, file.len))
		return fail(err, ST_CORRUPT, "the SPIR-V header is damaged or cut short");
	module_ret->words = span_from(file, SPIRV_HEADER_SIZE);
	module_ret->bound = le32(file.data + 12);
	module_ret->functions_at = SIZE_MAX;
	module_ret->ids = alloc_array(module_ret->bound, sizeof *module_ret->ids, err);
	if (!module_ret->ids)
		return false;

	size_t at = 0;
	for (struct span rest = module_ret->words; !span_is_zero(rest);
	     rest = span_from(module_ret->words, at)) {
		if (rest.len < 4 || !le16(rest.data + 2) || le16(rest.data + 2) > rest.len / 4)
			return fail(err, ST_CORRUPT,
				    "the SPIR-V instruction at byte %zu is damaged",
				    SPIRV_HEADER_SIZE + at);

		struct spirv_op op = spirv_op_at(module_ret, at);
		if (op.code == OP_FUNCTION)
			module_ret->functions_at = min_size(module_ret->functions_at, at);
		learn(module_ret, op);
		at += op.bytes.len;
	}
	module_ret->words.len = at;
	module_ret->functions_at = min_size(module_ret->functions_at, at);
	find_coverage_tables(module_ret);
	return true;
}

bool spirv_read_array(const struct spirv *module, size_t at, struct spirv_array *array,
		      struct error *err)
{
	struct spirv_op op = spirv_op_at(module, at);

	array->places.len = array->text.len = 0;
	if (op.code != OP_CONSTANT_COMPOSITE && op.code != OP_SPEC_CONSTANT_COMPOSITE)
		return true;
	for (size_t first = 3;; first = 1) {
		for (size_t i = first; i < op.count; i++) {
			struct spirv_id id = spirv_id(module, spirv_word(op, i));

			if (!(id.roles & ROLE_BYTE)) {
				array->text.len = 0;
				return true;
			}
			if (!vec_push(&array->places, err, op.bytes.data + 4 * i) ||
			    !buf_append(&array->text, (struct span){ .data = &id.byte, .len = 1 },
					err))
				return false;
		}
		array->end = at += op.bytes.len;
		if (at >= module->functions_at ||
		    (op = spirv_op_at(module, at)).code != OP_CONSTANT_COMPOSITE_CONTINUED)
			return true;
	}
}

void spirv_array_free(struct spirv_array *array)
{
	free(array->places.at);
	buf_free(&array->text);
}
