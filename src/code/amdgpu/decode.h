/* Splits AMDGPU code into instructions, from gfx8 to gfx12.5, and says which of them leave the
 * straight line. */
#ifndef CODE_AMDGPU_DECODE_H
#define CODE_AMDGPU_DECODE_H

#include "code/amdgpu/instructions.h"

/* gfx8 counts as gfx9. */
enum generation { GFX9, GFX10, GFX11, GFX12, GFX12_5, GENERATION_UNKNOWN };

/* `target` is as in "gfx942:xnack-" or "gfx11-generic". */
enum generation generation_of(struct span target);

enum encoding {
	ENCODING_SOP1,
	ENCODING_SOP2,
	ENCODING_SOPK,
	ENCODING_SOPC,
	ENCODING_SOPP,
	ENCODING_SMEM,
	ENCODING_VOP1,
	ENCODING_VOP2,
	ENCODING_VOPC,
	ENCODING_VOP3,
	ENCODING_VOP3P,
	ENCODING_VOPD,
	ENCODING_FLAT,  /* also global and scratch memory */
	ENCODING_OTHER, /* buffers, images, shared memory and graphics */
};

enum flow {
	FLOW_ON,
	FLOW_BRANCH, /* these three go to `distance`: perhaps, always, and to come back */
	FLOW_GOTO,
	FLOW_CALL,
	FLOW_JUMP_TO_REGISTER,
	FLOW_CALL_REGISTER,
	FLOW_GET_PC,
	FLOW_TRAP,
	FLOW_END,
	FLOW_OBSCURE, /* it goes somewhere in a way that is not followed here */
};

struct instruction {
	size_t at;
	uint32_t word, second; /* its first two words; the second may be the next instruction's */
	int32_t distance;      /* from its end */
	uint16_t opcode;
	uint8_t len, encoding, flow;
	bool is_target; /* of a jump; only routine_read knows */
};

/* False if no instruction of that generation starts at `at` and ends within the code. */
bool instruction_at(enum generation generation, struct span code, size_t at,
		    struct instruction *instruction_ret);
/* The length of the code without the zeros, s_nop and s_code_end that pad its end. */
size_t without_padding(struct span code);

static inline bool flow_has_distance(enum flow flow)
{
	return flow == FLOW_BRANCH || flow == FLOW_GOTO || flow == FLOW_CALL;
}

static inline bool flow_goes_on(enum flow flow)
{
	return flow != FLOW_GOTO && flow != FLOW_JUMP_TO_REGISTER && flow != FLOW_END;
}

#endif
