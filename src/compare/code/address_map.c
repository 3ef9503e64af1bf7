#include "compare/code/address_map.h"

#include "code/elf/symbols.h"
#include "code/elf/target.h"

struct mapping {
	struct address_map *map;
	struct error *err;
};

const struct elf_section *section_at(const struct address_map *map, uint64_t address)
{
	vec_each(s, &map->elf->sections)
		if (s->flags & SHF_ALLOC && (s->type == SHT_PROGBITS || s->type == SHT_NOBITS) &&
		    address - s->address < elf_section_size(s))
			return s;
	return NULL;
}

struct span bytes_at(const struct elf_section *section, struct range addresses)
{
	size_t from = min_size(addresses.from - section->address, section->bytes.len);

	return span_cut(section->bytes, from,
			min_size(addresses.to - addresses.from, section->bytes.len - from));
}

uint64_t entry_of_descriptor(const struct address_map *map, uint64_t address)
{
	const struct elf_section *s = section_at(map, address);
	struct span bytes = s ? bytes_at(s, (struct range){ address, address + DESCRIPTOR_SIZE })
			      : (struct span){ 0 };

	return bytes.len == DESCRIPTOR_SIZE ? address + le64(bytes.data + ENTRY_DISTANCE_AT) : 0;
}

static bool add_symbol(void *context, const struct elf_symbol *symbol)
{
	const struct mapping *m = context;
	struct address_map *map = m->map;
	const struct elf_section *s = symbol->section;
	bool is_kernel = elf_kernel_name(symbol).len;
	uint64_t from = symbol->value,
		 size = max_size(symbol->size, is_kernel ? DESCRIPTOR_SIZE : 0);

	if (!s || (!size && symbol->type != STT_FUNC) || s != section_at(map, from))
		return true;
	size = min_size(size, s->address + elf_section_size(s) - from);
	if (is_kernel && !(ranges_add(&map->descriptors, from, size, m->err) &&
			   ranges_add(&map->borders, entry_of_descriptor(map, from), 1, m->err)))
		return false;

	bool is_code = s->flags & SHF_EXECINSTR && symbol->type != STT_OBJECT;
	return ranges_add(is_code ? &map->functions : &map->objects, from, size, m->err) &&
	       (!(s->flags & SHF_EXECINSTR) || (ranges_add(&map->borders, from, 1, m->err) &&
						ranges_add(&map->borders, from + size, 1, m->err)));
}

static bool add_relocations(struct address_map *map, const struct elf_section *table,
			    struct error *err)
{
	const struct elf *elf = map->elf;
	struct span symbols = table->link < elf->sections.len ? elf->sections.at[table->link].bytes
							      : (struct span){ 0 };

	for (size_t at = 0; span_holds(table->bytes, at, sizeof(Elf64_Rela));
	     at += sizeof(Elf64_Rela)) {
		const uint8_t *entry = table->bytes.data + at;
		size_t symbol_at = (size_t)le32(entry + 12) * ELF_SYMBOL_SIZE;
		struct relocation r = { .place = le64(entry),
					.target = le64(entry + 16),
					.entry = entry };

		if (symbol_at && span_holds(symbols, symbol_at, ELF_SYMBOL_SIZE)) {
			r.symbol = symbols.data + symbol_at;
			r.target = le64(r.symbol + 8);
		}
		if (!vec_push(&map->relocations, err, r))
			return false;
	}
	return true;
}

static int by_place(const void *a, const void *b)
{
	return order_of(((const struct relocation *)a)->place,
			((const struct relocation *)b)->place);
}

bool address_map_make(const struct elf *elf, struct address_map *map_ret, struct error *err)
{
	struct mapping m = { .map = map_ret, .err = err };

	*map_ret = (struct address_map){
		.elf = elf, .generation = generation_of(span_of(elf_target_of(elf->bytes).text))
	};

	bool ok = elf_each_symbol(elf, SHT_SYMTAB, add_symbol, &m, err) &&
		  elf_each_symbol(elf, SHT_DYNSYM, add_symbol, &m, err);
	vec_each(s, &elf->sections)
		if (ok && s->type == SHT_RELA && s->flags & SHF_ALLOC)
			ok = add_relocations(map_ret, s, err);
	ranges_join(&map_ret->objects);
	ranges_join(&map_ret->descriptors);
	ranges_join(&map_ret->functions);
	ranges_join(&map_ret->borders);
	vec_sort(&map_ret->relocations, by_place);
	return ok;
}

void address_map_free(struct address_map *map)
{
	free(map->objects.at);
	free(map->descriptors.at);
	free(map->functions.at);
	free(map->borders.at);
	free(map->relocations.at);
}

struct range stretch_at(const struct address_map *map, const struct elf_section *section,
			uint64_t address)
{
	const struct ranges *borders = &map->borders;
	size_t next = ranges_after(borders, address + 1);
	struct range all = { section->address, section->address + section->bytes.len };
	bool is_sized;
	struct range function = ranges_around(&map->functions, address, &is_sized);

	if (is_sized)
		return function;
	return (struct range){ next ? max_size(all.from, borders->at[next - 1].from) : all.from,
			       next < borders->len ? min_size(all.to, borders->at[next].from)
						   : all.to };
}

bool stretch_read(const struct address_map *map, const struct elf_section *section,
		  struct range stretch, struct routine *routine, struct error *err)
{
	struct routine_code code = { .generation = map->generation,
				     .bytes = bytes_at(section, stretch),
				     .is_sized = ranges_overlap(&map->functions, stretch) };

	if (map->generation == GENERATION_UNKNOWN) {
		routine->is_obscure = true;
		return true;
	}
	return routine_read(code, routine, err);
}

size_t relocation_from(const struct address_map *map, uint64_t address)
{
	return vec_first_from(&map->relocations, &(struct relocation){ .place = address },
			      by_place);
}
