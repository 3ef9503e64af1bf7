/* What lies at an address of a linked image, going by its symbols alone. */
#ifndef COMPARE_CODE_ADDRESS_MAP_H
#define COMPARE_CODE_ADDRESS_MAP_H

#include "code/amdgpu/routine.h"
#include "code/elf/elf.h"

struct relocation {
	uint64_t place, target;
	const uint8_t *entry;
	const uint8_t *symbol; /* NULL if it has none */
};

/* Valid when zeroed. All is by address. */
struct address_map {
	const struct elf *elf;
	enum generation generation;
	struct ranges objects;     /* sized data, descriptors included; joined */
	struct ranges descriptors; /* joined */
	struct ranges functions;   /* those with a size; joined */
	struct ranges borders;     /* one byte wherever a function or a kernel starts or ends */
	VEC(struct relocation) relocations;
};

bool address_map_make(const struct elf *elf, struct address_map *map_ret, struct error *err);
void address_map_free(struct address_map *map);

/* The loaded section of code or data that holds the address, or NULL. */
const struct elf_section *section_at(const struct address_map *map, uint64_t address);
/* The bytes at addresses within one section; empty if it has none in the file. */
struct span bytes_at(const struct elf_section *section, struct range addresses);
/* The function with a size that holds `address`, or else all from the border before to the next. */
struct range stretch_at(const struct address_map *map, const struct elf_section *section,
			uint64_t address);
bool stretch_read(const struct address_map *map, const struct elf_section *section,
		  struct range stretch, struct routine *routine, struct error *err);
/* Where the kernel of the descriptor at `address` starts. */
uint64_t entry_of_descriptor(const struct address_map *map, uint64_t address);
/* The number of the first relocation at or behind `address`. */
size_t relocation_from(const struct address_map *map, uint64_t address);

#endif
