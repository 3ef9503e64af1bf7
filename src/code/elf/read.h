/* Accounts for every byte of an ELF file. */
#ifndef CODE_ELF_READ_H
#define CODE_ELF_READ_H

#include "code/reading.h"

bool elf_read(struct reading *r);

#endif
