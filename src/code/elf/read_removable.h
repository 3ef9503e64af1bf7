/* The parts of an ELF file that can go whole. */
#ifndef CODE_ELF_READ_REMOVABLE_H
#define CODE_ELF_READ_REMOVABLE_H

#include "code/elf/elf.h"
#include "code/reading.h"

/* A section that describes the build, or that nothing is known to read. */
bool elf_read_removable(struct reading *r, const struct elf *elf, const struct elf_section *section,
			enum kind kind);
/* The bytes that are in no section and no table. */
bool elf_read_gaps(struct reading *r, const struct elf *elf);

#endif
