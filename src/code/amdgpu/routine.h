/* Every place that a stretch of instructions can go to or point at, outside itself. */
#ifndef CODE_AMDGPU_ROUTINE_H
#define CODE_AMDGPU_ROUTINE_H

#include "base/ranges.h"
#include "code/amdgpu/registers.h"

struct code_reference {
	int64_t to;            /* from the start of the code */
	struct range distance; /* the bytes of the code that say how far that is */
	bool is_jump;          /* else it is an address, which the code computes */
	uint8_t uses;          /* of an address: ADDRESS_ACCESSED and the others */
};

/* Valid when zeroed, and reused from one reading to the next. */
struct routine {
	VEC(struct instruction) instructions;
	VEC(struct code_reference) references;
	bool runs_on; /* its last instruction may be followed by whatever lies behind it */
	/* It holds something that is no instruction, or a jump or a use of the program counter that
	 * is not understood. It may then refer to anything. */
	bool is_obscure;
	VEC(uint32_t) visits; /* private */
};

struct routine_code {
	enum generation generation;
	struct span bytes;
	/* A symbol's size gives its end, so a last call or trap is known not to return. */
	bool is_sized;
	/* Nothing calls it, so it has no caller to return to through a register. */
	bool is_kernel;
};

bool routine_read(struct routine_code code, struct routine *routine, struct error *err);
void routine_free(struct routine *routine);

#endif
