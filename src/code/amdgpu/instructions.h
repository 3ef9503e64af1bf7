/* Patterns in AMDGPU instructions, from gfx6 to gfx12.5. Unlike decode.h, nothing here finds where
 * instructions start: a pattern counts wherever whole words match it. */
#ifndef CODE_AMDGPU_INSTRUCTIONS_H
#define CODE_AMDGPU_INSTRUCTIONS_H

#include "base/span.h"

#define INSTRUCTION_WORD 4

/* Operand codes that stand for the word, or the two words, after the instruction. */
#define LITERAL 0xffu
#define LITERAL_64 0xfeu

/* The top bits that mark an encoding. */
#define IS_SOP1(word) ((word) >> 23 == 0x17d)
#define IS_VOP1(word) ((word) >> 25 == 0x3f)
#define IS_VOPD(word) ((word) >> 26 == 0x32)
#define VECTOR_SOURCE(word) ((word)&0x1ffu)
#define SCALAR_SOURCE(word) ((word)&0xffu)

static inline unsigned bit_field(uint32_t word, unsigned lowest, unsigned count)
{
	return word >> lowest & ((1u << count) - 1);
}

/* Word number `index` of the instruction at `at`, or 0 past the end of the code. */
static inline uint32_t word_at(struct span code, size_t at, size_t index)
{
	at += index * INSTRUCTION_WORD;
	return span_holds(code, at, INSTRUCTION_WORD) ? le32(code.data + at) : 0;
}

/* s_getpc_b64 and the addition after it. */
struct address_use {
	size_t pc;         /* the offset in the code that the program counter gives */
	size_t literal_at; /* of what is added, which a relocation may fill in */
	int64_t distance;  /* what is added */
};

/* Finds the next one from *at on, and moves *at past its start. */
bool next_address_use(struct span code, size_t *at, struct address_use *use_ret);
/* Whether it is s_swappc_b64. */
bool is_call(uint32_t word);
/* Whether the word at `at` is a literal that the instruction before it moves to a register. */
bool is_moved_literal(struct span code, size_t at);

#endif
