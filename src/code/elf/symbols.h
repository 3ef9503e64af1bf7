/* Reads the symbol tables of an ELF file. */
#ifndef CODE_ELF_SYMBOLS_H
#define CODE_ELF_SYMBOLS_H

#include "code/elf/elf.h"

struct elf_symbol {
	struct span name;
	unsigned type;
	const struct elf_section *strings; /* the table that holds the name */
	const struct elf_section *section; /* that defines it, or NULL */
	const uint8_t *entry;              /* in its table */
	uint64_t value, size;
	bool is_local;
	struct range extent; /* in the file; empty if it has no bytes there */
};

typedef bool elf_symbol_fn(void *context, const struct elf_symbol *symbol);

/* Visits the symbols of every table of `table_type`. Fails with ST_CORRUPT on a bad name. */
bool elf_each_symbol(const struct elf *elf, uint32_t table_type, elf_symbol_fn *each, void *context,
		     struct error *err);
/* Where in the file the `size` bytes lie that a symbol or a relocation places at `value` in the
 * section `index`. Empty if they lie in none. */
struct range elf_extent(const struct elf *elf, size_t index, uint64_t value, uint64_t size);
/* If the symbol marks a kernel, the kernel's name; else empty. */
struct span elf_kernel_name(const struct elf_symbol *symbol);

#endif
