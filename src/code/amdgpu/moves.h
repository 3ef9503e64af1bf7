/* AMDGPU instructions that put a value in a register. As in instructions.h, a pattern counts
 * wherever whole words match it. */
#ifndef CODE_AMDGPU_MOVES_H
#define CODE_AMDGPU_MOVES_H

#include "base/ranges.h"
#include "code/amdgpu/instructions.h"

/* Registers are numbered as source operands are: the scalar ones first. */
#define FIRST_VECTOR_REGISTER 256
#define REGISTER_COUNT 512
/* The source operand that stands for a number from 0 to 64. */
#define INLINE_CONSTANT(number) (0x80u + (number))

enum register_part { PART_WHOLE, PART_LOW_HALF, PART_HIGH_HALF };

struct move {
	unsigned target;
	enum register_part part;
	bool is_constant;
	uint32_t source; /* the constant, or a register */
};

/* What one instruction moves. */
struct moves {
	struct move at[2];
	size_t len;
};

/* False only if no instruction whose first word has this top byte moves anything. */
bool may_move(uint8_t top);
struct moves moves_at(struct span code, size_t at);
/* Whether an instruction that starts within `where` moves the character to a register. */
bool moves_character(struct span code, struct range where, uint8_t character);

#endif
