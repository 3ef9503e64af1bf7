/* Which bytes of an ELF file a scrub must leave alone, going by its symbols and relocations. */
#ifndef CODE_ELF_PROTECTION_H
#define CODE_ELF_PROTECTION_H

#include "code/elf/symbols.h"

/* Built on first use, since most files hold no text that needs it. */
struct elf_map {
	const struct elf *elf;
	struct error *err;
	bool built;
	struct ranges descriptors, names, variables, relocated; /* file offsets */
	struct ranges relocated_addresses;
};

/* Sets *why_ret if the bytes `r` of `section` must not change. */
bool elf_map_protects(struct elf_map *map, const struct elf_section *section, struct range r,
		      const char **why_ret);
/* Whether any of the bytes `r` belong to a variable that is not local. The host can set such a one
 * even in a read-only section. */
bool elf_map_has_variable(struct elf_map *map, struct range r, bool *has_ret);
void elf_map_free(struct elf_map *map);

#endif
