/* Accounts for every byte of an ELF file. */
#ifndef CODE_ELF_INSPECT_H
#define CODE_ELF_INSPECT_H

#include "code/elf/elf.h"
#include "code/inspection.h"

bool elf_inspect(struct inspection *ins, struct span bytes);
/* Only the code files that it embeds. */
bool elf_inspect_embedded(struct inspection *ins, struct span bytes);

#endif
