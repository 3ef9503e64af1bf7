/* What the parts of an ELF file are for, by rules that the scrubber does not share. */
#ifndef COMPARE_CODE_ELF_ROLES_H
#define COMPARE_CODE_ELF_ROLES_H

#include "code/elf/elf.h"
#include "findings/kind.h"

bool section_is_loaded(const struct elf *elf, const struct elf_section *s);
/* Whether a loader, a linker or a coverage tool reads it. */
bool section_has_a_reader(const struct elf *elf, const struct elf_section *s);
/* What a section of this name tells of the build, or else KIND_UNKNOWN_SECTION. */
enum kind section_name_kind(const char *name);
/* The same for a section, or for the one that it relocates. */
enum kind section_kind(const struct elf *elf, const struct elf_section *s);

/* The bytes that never differ but by an alias: names of symbols and sections, kernel descriptors,
 * and what a relocation overwrites. They are added to `bytes_ret` as offsets in the file. */
bool find_fixed_bytes(const struct elf *elf, struct ranges *bytes_ret, struct error *err);

#endif
