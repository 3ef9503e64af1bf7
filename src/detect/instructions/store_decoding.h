/* AMDGPU instructions that write registers to memory. As in code/amdgpu/instructions.h, a pattern
 * counts wherever whole words match it. */
#ifndef DETECT_INSTRUCTIONS_STORE_DECODING_H
#define DETECT_INSTRUCTIONS_STORE_DECODING_H

#include "code/amdgpu/instructions.h"

/* GPU families give stores different opcodes. gfx12 has those of gfx11, in other encodings. */
enum opcode_set { OPCODES_GFX9, OPCODES_GFX10, OPCODES_GFX11, OPCODE_SET_COUNT };

struct store_instruction {
	unsigned vgpr;   /* the first register that it stores */
	unsigned size;   /* in bytes; 0 if the instruction is no store */
	unsigned offset; /* the low bits of what is added to the address */
	bool from_high_half;
};

/* False only if the GPU is known to have other opcodes. */
bool gpu_may_have(struct span gpu, enum opcode_set opcodes);
/* False only if no instruction whose first word has this top byte is a store. */
bool may_store(uint8_t top);
struct store_instruction store_at(struct span code, size_t at, enum opcode_set opcodes);

#endif
