/* Where the objects in an ELF file's data start and end, as far as its symbols, its relocations
 * and the addresses that its instructions compute show. All offsets are in the file. */
#ifndef CODE_ELF_LAYOUT_H
#define CODE_ELF_LAYOUT_H

#include "code/bounds.h"
#include "code/elf/addresses.h"
#include "code/region.h"

struct named_range {
	struct range range;
	struct span name;
};

/* Set `elf` and `err`, and zero the rest. It is built on first use, since most files hold no text
 * that needs it. */
struct elf_layout {
	const struct elf *elf;
	struct error *err;
	bool built;
	struct ranges objects, literals;
	VEC(struct named_range) named;
	struct elf_addresses addresses;
};

/* `at` lies in `section`, and so do the bounds. */
bool elf_layout_bounds(struct elf_layout *layout, const struct elf_section *section, size_t at,
		       struct bounds *bounds_ret);
/* Sets *name_ret to the symbol that holds `at`, or else to the function that uses the string there,
 * if there is either. */
bool elf_layout_symbol(struct elf_layout *layout, size_t at, struct span *name_ret);
/* As `addresses` of struct region_map. */
bool elf_layout_addresses(struct elf_layout *layout, struct range r, struct taken_addresses *list);
void elf_layout_free(struct elf_layout *layout);

#endif
