#include "code/elf/symbols.h"

#define STT_AMDGPU_HSA_KERNEL 10 /* code object version 2 */
#define RELOCATION_WIDTH 8

static struct range extent_in(const struct elf *elf, size_t index, uint64_t value, uint64_t size)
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
			symbol.extent = extent_in(elf, index, le64(entry + 8), le64(entry + 16));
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

static bool map_symbol(void *context, const struct elf_symbol *symbol)
{
	struct elf_map *map = context;
	size_t from = symbol->extent.from, len = symbol->extent.to - from;

	if (symbol->type != STT_FILE &&
	    !ranges_add(&map->names, symbol->name.data - map->elf->bytes.data, symbol->name.len,
			map->err))
		return false;
	if (symbol->type == STT_OBJECT && !symbol->is_local &&
	    !ranges_add(&map->variables, from, len, map->err))
		return false;
	return !elf_kernel_name(symbol).len || ranges_add(&map->descriptors, from, len, map->err);
}

static bool map_relocations(struct elf_map *map, const struct elf_section *table)
{
	size_t size = table->type == SHT_RELA ? 24 : 16;
	bool by_address = !map->elf->relocatable && table->flags & SHF_ALLOC;

	for (size_t at = 0; span_holds(table->bytes, at, size); at += size) {
		uint64_t place = le64(table->bytes.data + at);
		struct range r = extent_in(map->elf, table->info, place, RELOCATION_WIDTH);

		if (by_address ? !ranges_add(&map->relocated_addresses, place, RELOCATION_WIDTH,
					     map->err)
			       : !ranges_add(&map->relocated, r.from, r.to - r.from, map->err))
			return false;
	}
	return true;
}

static bool build(struct elf_map *map)
{
	const struct elf *elf = map->elf;

	if (map->built)
		return true;
	if (!elf_each_symbol(elf, SHT_SYMTAB, map_symbol, map, map->err) ||
	    !elf_each_symbol(elf, SHT_DYNSYM, map_symbol, map, map->err))
		return false;
	vec_each(s, &elf->sections) {
		size_t name_at = (const uint8_t *)s->name - elf->bytes.data;

		if ((s->type == SHT_RELA || s->type == SHT_REL) && !map_relocations(map, s))
			return false;
		/* Its first bytes are enough: an edit of a file name starts before them. */
		if (!ranges_add(&map->names, name_at, strnlen(s->name, 256), map->err))
			return false;
	}
	ranges_join(&map->descriptors);
	ranges_join(&map->names);
	ranges_join(&map->variables);
	ranges_join(&map->relocated);
	ranges_join(&map->relocated_addresses);
	return map->built = true;
}

bool elf_map_protects(struct elf_map *map, const struct elf_section *section, struct range r,
		      const char **why_ret)
{
	uint64_t shift = section->address - section->claimed.from;
	struct range addresses = { .from = r.from + shift, .to = r.to + shift };

	if (!build(map))
		return false;
	if (ranges_overlap(&map->names, r))
		*why_ret = "it is in a kernel or symbol name, which replay looks up";
	else if (ranges_overlap(&map->descriptors, r))
		*why_ret = "it is in a kernel descriptor";
	else if (ranges_overlap(&map->relocated, r) ||
		 (section->flags & SHF_ALLOC &&
		  ranges_overlap(&map->relocated_addresses, addresses)))
		*why_ret = "a relocation writes there";
	return true;
}

bool elf_map_has_variable(struct elf_map *map, struct range r, bool *has_ret)
{
	if (!build(map))
		return false;
	*has_ret = ranges_overlap(&map->variables, r);
	return true;
}

void elf_map_free(struct elf_map *map)
{
	free(map->descriptors.at);
	free(map->names.at);
	free(map->variables.at);
	free(map->relocated.at);
	free(map->relocated_addresses.at);
}
