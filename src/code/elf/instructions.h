/* The little that is read of AMDGPU instructions, from gfx6 to gfx12.5. Nothing here finds where
 * instructions start: a pattern counts wherever whole words match it. */
#ifndef CODE_ELF_INSTRUCTIONS_H
#define CODE_ELF_INSTRUCTIONS_H

#include "base/span.h"

#define INSTRUCTION_WORD 4

/* s_getpc_b64 and the addition after it. */
struct address_use {
	size_t pc;         /* the offset in the code that the program counter gives */
	size_t literal_at; /* of what is added, which a relocation may fill in */
	int64_t distance;  /* what is added */
};

/* Finds the next one from *at on, and moves *at past its start. */
bool next_address_use(struct span code, size_t *at, struct address_use *use_ret);
/* Whether the word at `at` is a literal that the instruction before it moves to a register. */
bool is_moved_literal(struct span code, size_t at);

#endif
