/* ELF notes: the build ID, and the MessagePack kernel metadata with its printf formats. */
#ifndef CODE_ELF_READ_NOTES_H
#define CODE_ELF_READ_NOTES_H

#include "code/elf/elf.h"
#include "code/reading.h"

/* Sets *prints_ret if the kernels use buffered printf, and else leaves it. */
bool elf_read_notes(struct reading *r, const struct elf *elf, const struct elf_section *section,
		    bool *prints_ret);

#endif
