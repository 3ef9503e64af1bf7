/* AMDGPU instructions that write registers to memory. As in code/amdgpu/instructions.h, a pattern
 * counts wherever whole words match it. */
#ifndef DETECT_INSTRUCTIONS_STORE_DECODING_H
#define DETECT_INSTRUCTIONS_STORE_DECODING_H

#include "code/amdgpu/instructions.h"

/* Which numbers the operations have. gfx12 has those of gfx11, in other encodings. */
enum numbering { NUMBERING_GFX9, NUMBERING_GFX10, NUMBERING_GFX11, NUMBERING_COUNT };

struct store {
	unsigned vgpr;   /* the first that it writes */
	unsigned size;   /* in bytes; 0 if the instruction is no store */
	unsigned offset; /* the low bits of what is added to the address */
	bool from_high_half;
};

struct store store_at(struct span code, size_t at, enum numbering numbering);

#endif
