#include "code/elf/protection.h"

#define RELOCATION_WIDTH 8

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
		struct range r = elf_extent(map->elf, table->info, place, RELOCATION_WIDTH);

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
		/* The start of the name is enough: an edit of a file name that overlaps it starts
		 * earlier. */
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
