/* The GPU that an ELF file is for, as its header says. */
#ifndef CODE_ELF_TARGET_H
#define CODE_ELF_TARGET_H

#include "base/span.h"

struct elf_target {
	char text[40];   /* as in "gfx942:sramecc+:xnack-"; empty if it is not known */
	bool is_one_gpu; /* it is known, and is no generic target for a family */
};

/* `head` may be the start of any file. */
struct elf_target elf_target_of(struct span head);

#endif
