/* Code that can only end in a trap, as that of a failed assert does. In doubt, code does not. */
#ifndef CODE_AMDGPU_TRAPS_H
#define CODE_AMDGPU_TRAPS_H

#include "base/ranges.h"

/* An instruction that takes an address. Offsets count from the start of the file. */
struct address_taker {
	struct span file;
	struct range function; /* that holds it */
	size_t at;
};

/* Whether `function`, of the same file, has a trap and nothing that returns or ends the wave. */
bool always_traps(struct address_taker taker, struct range function);
/* If the instructions from there on run into a call with no branch between, the offset of what they
 * call; else 0. */
size_t straight_call(struct address_taker taker);

#endif
