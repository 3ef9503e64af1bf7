/* What a section is, going by its header. */
#ifndef CODE_ELF_SECTIONS_H
#define CODE_ELF_SECTIONS_H

#include "code/elf/elf.h"
#include "code/region.h"

struct section_label elf_section_label(const struct elf *elf, const struct elf_section *section);
/* All of the section as REGION_NUMBERS, with whether it is loaded and may change. */
struct region elf_section_region(const struct elf *elf, const struct elf_section *section);
/* Whether sections of this name exist only to describe the build, and as which kind. */
bool elf_name_is_build_info(const char *name, enum kind *kind_ret);
/* The same for a section, which includes the relocations of such a one. */
bool elf_is_build_info(const struct elf *elf, const struct elf_section *section,
		       enum kind *kind_ret);
/* Whether nothing loads it, and no loader or linker is known to read it. The relocations of such a
 * section count too. */
bool elf_is_unknown_section(const struct elf *elf, const struct elf_section *section);
/* The name that holds `at`, in a string table or in MessagePack. It may be empty. */
struct span elf_name_around(struct span names, size_t at);

#endif
