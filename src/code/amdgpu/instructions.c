#include "code/amdgpu/instructions.h"

#define REGISTER_SHIFT 16
#define REGISTER_MASK 0x7fu

/* Scalar instructions with the destination and all sources cleared. */
#define GET_PC_GFX8 0xbe801c00u  /* and gfx9 */
#define GET_PC_GFX10 0xbe801f00u /* and gfx6, gfx7 */
#define GET_PC_GFX11 0xbe804700u /* and later */
#define GET_PC_TO_CALL 0x200u    /* the opcode of s_swappc_b64 is 2 higher, on every GPU */
#define ADD_U32 0x80000000u
#define ADD_U64 0xa9800000u /* gfx12.5 */

/* Waits and a sign extension may come before the addition. */
#define MOST_WORDS_BETWEEN 8

static bool is_get_pc(uint32_t word)
{
	word &= ~(REGISTER_MASK << REGISTER_SHIFT);
	return word == GET_PC_GFX8 || word == GET_PC_GFX10 || word == GET_PC_GFX11;
}

bool is_call(uint32_t word)
{
	return is_get_pc(word - SCALAR_SOURCE(word) - GET_PC_TO_CALL);
}

/* Whether it is `operation` of register `source` and `literal`, in either order. */
static bool adds(uint32_t word, uint32_t operation, uint32_t source, uint32_t literal)
{
	word &= ~(REGISTER_MASK << REGISTER_SHIFT);
	return word == (operation | literal << 8 | source) ||
	       word == (operation | source << 8 | literal);
}

static bool read_addition(struct span code, uint32_t source, struct address_use *use)
{
	for (size_t i = 0; i <= MOST_WORDS_BETWEEN; i++) {
		size_t at = use->pc + i * INSTRUCTION_WORD;

		if (!span_holds(code, at, (size_t)2 * INSTRUCTION_WORD))
			break;

		uint32_t word = le32(code.data + at);
		use->literal_at = at + INSTRUCTION_WORD;
		/* No code object is so large that the upper half is more than a sign. */
		use->distance = (int32_t)le32(code.data + use->literal_at);
		if (adds(word, ADD_U32, source, LITERAL) || adds(word, ADD_U64, source, LITERAL) ||
		    adds(word, ADD_U64, source, LITERAL_64))
			return true;
		if (is_get_pc(word))
			break;
	}
	return false;
}

bool next_address_use(struct span code, size_t *at, struct address_use *use_ret)
{
	while (span_holds(code, *at, INSTRUCTION_WORD)) {
		uint32_t word = le32(code.data + *at);

		*at += INSTRUCTION_WORD;
		use_ret->pc = *at;
		if (is_get_pc(word) &&
		    read_addition(code, word >> REGISTER_SHIFT & REGISTER_MASK, use_ret))
			return true;
	}
	return false;
}

static bool moves(uint32_t word, uint32_t literal)
{
	return (IS_SOP1(word) && SCALAR_SOURCE(word) == literal) ||
	       (IS_VOP1(word) && VECTOR_SOURCE(word) == literal);
}

bool is_moved_literal(struct span code, size_t at)
{
	uint32_t last = at >= INSTRUCTION_WORD ? le32(code.data + at - INSTRUCTION_WORD) : 0;
	uint32_t first = at / INSTRUCTION_WORD >= 2
				 ? le32(code.data + at - INSTRUCTION_WORD - INSTRUCTION_WORD)
				 : 0;

	if (IS_VOPD(first) && (VECTOR_SOURCE(first) == LITERAL || VECTOR_SOURCE(last) == LITERAL))
		return true;
	return moves(last, LITERAL) || moves(last, LITERAL_64) || moves(first, LITERAL_64);
}
