/* What symbols and relocations say about the other bytes of an ELF file. */
#ifndef CODE_ELF_SYMBOLS_H
#define CODE_ELF_SYMBOLS_H

#include "code/elf/elf.h"

struct elf_symbol {
	struct span name;
	unsigned type;
	const struct elf_section *strings; /* the table that holds the name */
	const struct elf_section *section; /* that defines it, or NULL */
	bool is_local;
	struct range extent; /* in the file; empty if it has no bytes there */
};

typedef bool elf_symbol_fn(void *context, const struct elf_symbol *symbol);

/* Visits the symbols of every table of `table_type`. Fails with ST_CORRUPT on a bad name. */
bool elf_each_symbol(const struct elf *elf, uint32_t table_type, elf_symbol_fn *each, void *context,
		     struct error *err);
/* If the symbol marks a kernel, the kernel's name; else empty. */
struct span elf_kernel_name(const struct elf_symbol *symbol);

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
