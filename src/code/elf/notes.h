/* ELF notes: the build ID, and the MessagePack kernel metadata with its printf formats. */
#ifndef CODE_ELF_NOTES_H
#define CODE_ELF_NOTES_H

#include "code/elf/elf.h"
#include "code/inspect_region.h"

/* `whole` describes the section. */
bool elf_notes_inspect(struct inspection *ins, const struct elf_section *section,
		       const struct region *whole);

#endif
