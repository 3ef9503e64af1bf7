#ifndef CODE_ELF_VALUES_H
#define CODE_ELF_VALUES_H

#include "code/elf/elf.h"

/* Yields each byte of the loaded data once, but for the kernels' descriptors. */
bool elf_read_values(struct reading *r, const struct elf *elf);

#endif
