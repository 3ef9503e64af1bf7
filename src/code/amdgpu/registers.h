/* What a decoded instruction does with one register. */
#ifndef CODE_AMDGPU_REGISTERS_H
#define CODE_AMDGPU_REGISTERS_H

#include "code/amdgpu/decode.h"

#define SCALAR_REGISTERS 128
#define SCALAR_TARGET(word) bit_field(word, 16, 7)

/* Ways to use an address that is in a pair of scalar registers. */
enum {
	ADDRESS_ACCESSED = 1 << 0, /* memory is read or written at a fixed distance from it */
	ADDRESS_COPIED = 1 << 1,   /* or compared; what becomes of the copy is not known */
	ADDRESS_INDEXED = 1 << 2,  /* something is added to it, or it is used in an unknown way */
	ADDRESS_LESSENED = 1 << 3, /* something is subtracted from it */
};

/* How instruction `number` of `all`, which are those of `code`, uses the pair that starts at `reg`;
 * 0 if it does not. */
unsigned use_of_pair(enum generation generation, struct span code, const struct instruction *all,
		     size_t number, unsigned reg);
/* It may miss a write, but reports none that is not there. */
bool writes_scalar(enum generation generation, const struct instruction *i, unsigned reg);

#endif
