/* The names in the notes that describe kernels to the runtime. */
#ifndef CODE_ELF_NOTE_NAMES_H
#define CODE_ELF_NOTE_NAMES_H

#include "code/code_names.h"
#include "code/elf/elf.h"

bool elf_note_names(const struct elf_section *section, struct code_names *names, struct error *err);

#endif
