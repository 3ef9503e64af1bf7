/* Removes the ELF sections that only describe the build. */
#ifndef CODE_ELF_DEBUG_H
#define CODE_ELF_DEBUG_H

#include "code/elf/elf.h"
#include "code/inspect_region.h"

/* `whole` describes the section. */
bool elf_debug_strip(struct inspection *ins, const struct elf *elf,
		     const struct elf_section *section, const struct region *whole, enum kind kind);

#endif
