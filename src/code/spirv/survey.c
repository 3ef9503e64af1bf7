/* The first pass over SPIR-V: proves that it parses to its end, and learns what its ids are. */
#include "code/spirv/spirv.h"

/* The specification's limit on ids. A module that is larger may go past it. */
#define USUAL_BOUND 4194304

enum { DEBUG_COMPILATION_UNIT = 1, DEBUG_SOURCE = 35, DEBUG_SOURCE_CONTINUED = 102 };
enum { DEBUG_BUILD_IDENTIFIER = 105, DEBUG_STORAGE_PATH = 106, DEBUG_ENTRY_POINT = 107 };

struct spirv_op spirv_op_at(const struct spirv *module, size_t at)
{
	size_t count = le16(module->words.data + at + 2);

	return (struct spirv_op){ le16(module->words.data + at),
				  span_cut(module->words, at, 4 * count), count };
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

enum kind spirv_text_kind(const struct spirv *module, struct spirv_op op)
{
	unsigned roles = op.code == OP_STRING ? spirv_id(module, spirv_word(op, 1)).roles : 0;

	if (roles & ROLE_FLAGS)
		return KIND_COMMAND_LINE;
	return roles & ROLE_COMPILER || op.code == OP_MODULE_PROCESSED ? KIND_COMPILER_ID
								       : KIND_DEBUG_INFO;
}

static void mark(struct spirv *module, uint32_t id, unsigned role)
{
	if (id && id < module->bound)
		module->ids[id].roles |= (uint8_t)role;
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

static void learn_extended(struct spirv *module, struct spirv_op op)
{
	struct spirv_id set = spirv_id(module, spirv_word(op, 3));

	/* The arithmetic of OpenCL.std mixes literals with ids, and takes no strings. */
	for (size_t i = 5; i < op.count && set.roles & (ROLE_DEBUG_SET | ROLE_SEMANTIC); i++)
		mark(module, spirv_word(op, i),
		     set.roles & ROLE_DEBUG_SET ? operand_role(spirv_word(op, 4), i - 5)
						: ROLE_SEMANTIC);
}

static void learn(struct spirv *module, struct spirv_op op)
{
	uint32_t first = spirv_word(op, 1), second = spirv_word(op, 2);
	struct span set = span_string(spirv_tail(op, 2));

	if (op.code == OP_SOURCE || op.code == OP_LINE) {
		mark(module, op.code == OP_LINE ? first : spirv_word(op, 3), ROLE_FILE);
	} else if (op.code == OP_EXT_INST_IMPORT && !span_is(set, "OpenCL.std")) {
		mark(module, first,
		     span_has(set, "DebugInfo") || span_is(set, "SPIRV.debug") ? ROLE_DEBUG_SET
									       : ROLE_SEMANTIC);
	} else if (op.code == OP_EXT_INST) {
		learn_extended(module, op);
	} else if (op.code == OP_TYPE_INT && second == 8) {
		mark(module, first, ROLE_BYTE_TYPE);
	} else if ((op.code == OP_CONSTANT || op.code == OP_CONSTANT_NULL) &&
		   spirv_id(module, first).roles & ROLE_BYTE_TYPE && second < module->bound &&
		   !(module->ids[second].roles & ROLE_BYTE)) {
		mark(module, second, ROLE_BYTE);
		module->ids[second].byte = (uint8_t)spirv_word(op, 3);
	}
}

bool spirv_survey(struct span file, struct spirv *module_ret, struct error *err)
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
			    !buf_append(&array->text, (struct span){ &id.byte, 1 }, err))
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
