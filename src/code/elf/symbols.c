#include "code/elf/symbols.h"

#define STT_AMDGPU_HSA_KERNEL 10 /* code object version 2 */

struct range elf_extent(const struct elf *elf, size_t index, uint64_t value, uint64_t size)
{
	if (index >= elf->sections.len)
		return (struct range){ 0 };

	const struct elf_section *s = &elf->sections.at[index];
	size_t at = value - (elf->relocatable ? 0 : s->address);
	if (at >= s->bytes.len)
		return (struct range){ 0 };
	return (struct range){ .from = s->claimed.from + at,
			       .to = s->claimed.from + at + min_size(size, s->bytes.len - at) };
}

/* Section indexes past 16 bits stand in a table of their own; a file has at most one. */
static struct span wide_indexes(const struct elf *elf)
{
	vec_each(s, &elf->sections)
		if (s->type == SHT_SYMTAB_SHNDX)
			return s->bytes;
	return (struct span){ 0 };
}

bool elf_each_symbol(const struct elf *elf, uint32_t table_type, elf_symbol_fn *each, void *context,
		     struct error *err)
{
	/* Names may share bytes, but not so much that reading them takes quadratic time. */
	size_t budget = 16 * elf->bytes.len + MIB;
	struct span wide = wide_indexes(elf);

	vec_each(table, &elf->sections) {
		if (table->type != table_type)
			continue;
		if (table->link >= elf->sections.len ||
		    elf->sections.at[table->link].type != SHT_STRTAB)
			return fail(err, ST_CORRUPT, "a symbol table has no string table");

		const struct elf_section *strings = &elf->sections.at[table->link];
		struct span names = strings->bytes;
		for (size_t i = 1; i < table->bytes.len / ELF_SYMBOL_SIZE; i++) {
			const uint8_t *entry = table->bytes.data + i * ELF_SYMBOL_SIZE;
			struct span rest = span_from(names, min_size(le32(entry), names.len));
			struct elf_symbol symbol = { .name = span_string(rest),
						     .type = ELF64_ST_TYPE(entry[4]),
						     .strings = strings,
						     .entry = entry,
						     .value = le64(entry + 8),
						     .size = le64(entry + 16),
						     .is_local =
							     ELF64_ST_BIND(entry[4]) == STB_LOCAL };
			size_t index = le16(entry + 6);

			if (symbol.name.len == rest.len || symbol.name.len > budget)
				return fail(err, ST_CORRUPT,
					    "a symbol's name ends outside its table");
			budget -= symbol.name.len;
			if (index == SHN_XINDEX && span_holds(wide, 4 * i, 4))
				index = le32(wide.data + 4 * i);
			else if (index >= SHN_LORESERVE)
				index = SIZE_MAX;
			if (index != SHN_UNDEF && index < elf->sections.len)
				symbol.section = &elf->sections.at[index];
			symbol.extent = elf_extent(elf, index, symbol.value, symbol.size);
			if (!each(context, &symbol))
				return false;
		}
	}
	return true;
}

struct span elf_kernel_name(const struct elf_symbol *symbol)
{
	if (symbol->type == STT_OBJECT && span_ends(symbol->name, ".kd"))
		return span_cut(symbol->name, 0, symbol->name.len - 3);
	return span_cut(symbol->name, 0,
			symbol->type == STT_AMDGPU_HSA_KERNEL ? symbol->name.len : 0);
}
