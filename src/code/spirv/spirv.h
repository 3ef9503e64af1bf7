/* SPIR-V modules. */
#ifndef CODE_SPIRV_H
#define CODE_SPIRV_H

#include "base/memory.h"
#include "code/constant.h"
#include "findings/kind.h"

#define SPIRV_HEADER_SIZE 20

enum {
	OP_SOURCE_CONTINUED = 2,
	OP_SOURCE = 3,
	OP_NAME = 5,
	OP_MEMBER_NAME = 6,
	OP_STRING = 7,
	OP_LINE = 8,
	OP_EXT_INST_IMPORT = 11,
	OP_EXT_INST = 12,
	OP_ENTRY_POINT = 15,
	OP_TYPE_INT = 21,
	OP_CONSTANT = 43,
	OP_CONSTANT_COMPOSITE = 44,
	OP_CONSTANT_NULL = 46,
	OP_SPEC_CONSTANT_COMPOSITE = 51,
	OP_FUNCTION = 54,
	OP_VARIABLE = 59,
	OP_STORE = 62,
	OP_DECORATE = 71,
	OP_MODULE_PROCESSED = 330,
	OP_CONSTANT_COMPOSITE_CONTINUED = 6091,
};

enum { DECORATION_LINKAGE = 41, LINKAGE_IMPORT = 1 };

bool spirv_probe(struct span head);
bool spirv_is_likely(struct span head);
bool spirv_read(struct reading *reading);

enum spirv_role {
	ROLE_DEBUG_SET = 1, /* an imported set of debug instructions */
	ROLE_BYTE_TYPE = 2,
	ROLE_BYTE = 4, /* an 8-bit constant */
	ROLE_FILE = 8, /* a string that is a file's name or text */
	ROLE_COMPILER = 16,
	ROLE_FLAGS = 32,
	ROLE_SEMANTIC = 64,      /* used by something other than debug info */
	ROLE_DEBUG = 128,        /* used by debug info */
	ROLE_HAS_LITERALS = 256, /* a debug set whose operands are not all ids */
	ROLE_VARIABLE = 512,
};

struct spirv_id {
	uint16_t roles;
	uint8_t byte;
	uint8_t use; /* enum constant_use, of a constant or of a named variable's value */
};

/* What one pass over a module learns, before anything is edited. Starts zeroed. */
struct spirv {
	struct span words; /* the instructions, without header and padding */
	struct spirv_id *ids;
	size_t bound;
	size_t functions_at; /* in `words` */
	bool prints;         /* it uses buffered printf */
};

struct spirv_op {
	unsigned code;
	struct span bytes; /* the whole instruction */
	size_t count;      /* of words */
};

bool spirv_survey(struct span file, struct spirv *module_ret, struct error *err);
/* `at` is the start of an instruction in a surveyed module. */
struct spirv_op spirv_op_at(const struct spirv *module, size_t at);
/* 0 past the end. */
uint32_t spirv_word(struct spirv_op op, size_t index);
/* The bytes from word `index` on. */
struct span spirv_tail(struct spirv_op op, size_t index);
struct spirv_id spirv_id(const struct spirv *module, uint32_t id);
/* The word at which an instruction's debug text starts, or 0 if it has none. */
size_t spirv_text_index(unsigned code);

/* The constants that the functions store, four bytes each and zeros for any other value. Buffered
 * printf copies a constant string so, and the string itself is then gone from the module. */
bool spirv_stored_words(const struct spirv *module, struct buf *text_ret, struct error *err);

/* A constant array of bytes: one id per element, in one instruction or continued over several. */
struct spirv_array {
	VEC(const uint8_t *) places;
	struct buf text;
	size_t end; /* in `words` */
};

/* array->text comes out empty if the instruction at `at` is no such array. */
bool spirv_read_array(const struct spirv *module, size_t at, struct spirv_array *array,
		      struct error *err);
void spirv_array_free(struct spirv_array *array);

#endif
