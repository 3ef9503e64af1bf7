/* Reads the tables of a little-endian ELF64 file, checking every bound. */
#ifndef CODE_ELF_H
#define CODE_ELF_H

#include "base/limit.h"
#include "base/ranges.h"

#include <elf.h>

#define ELF_SECTION_HEADER_SIZE 64
#define ELF_SYMBOL_SIZE 24
#define RELA_SIZE 24
#define NOTE_ALIGN 4
#define ADDRESS_SIZE 8
/* A kernel's descriptor, and where it holds the distance to the kernel's first instruction. */
#define DESCRIPTOR_SIZE 64
#define ENTRY_DISTANCE_AT 16

enum { R_AMDGPU_ABS64 = 3, R_AMDGPU_REL64 = 5, R_AMDGPU_REL32_LO = 10, R_AMDGPU_RELATIVE64 = 13 };

struct elf_section {
	const char *name;
	uint32_t type, link, info;
	uint64_t flags, address, align, entry_size;
	struct range claimed; /* clipped to the file; for SHT_NOBITS, where the bytes would be */
	struct span bytes;    /* empty for SHT_NOBITS */
	const uint8_t *header;
	bool overlaps; /* shares bytes with another section, or with a table of the file */
};

struct elf {
	struct span bytes;
	bool relocatable;
	VEC(struct elf_section) sections;
	struct ranges tables;     /* the file header, program headers and section headers */
	struct ranges owned;      /* those and all sections */
	struct ranges loaded;     /* covered by a segment */
	struct ranges executable; /* covered by an executable segment */
};

struct reading;

bool elf_read(struct reading *r);
bool elf_probe(struct span head);
bool elf_is_for_gpu(struct span head);
/* `elf_ret` starts zeroed, and needs elf_free even after a failure. */
bool elf_parse(struct span bytes, const struct limits *limits, struct elf *elf_ret,
	       struct error *err);
void elf_free(struct elf *elf);

/* In memory, so also for SHT_NOBITS. */
static inline uint64_t elf_section_size(const struct elf_section *section)
{
	return le64(section->header + offsetof(Elf64_Shdr, sh_size));
}

/* Whether it is a table of symbols or of strings, whatever its name. */
bool elf_is_table(const struct elf_section *section);
bool elf_is_data_named(const struct elf_section *section, const char *name);
/* Whether it lists the functions that run when the image is loaded or unloaded. */
bool elf_is_call_list(const struct elf_section *section);
/* Whether it holds another code file. */
bool elf_embeds_code(const struct elf_section *section);

struct elf_note {
	uint32_t type;
	struct span owner, content;
	struct span whole; /* from its header to the end of its padding */
};

/* Takes the next note off `notes`, which must not be empty. */
bool elf_next_note(const struct elf_section *section, struct cursor *notes,
		   struct elf_note *note_ret, struct error *err);
bool elf_note_is_build_id(const struct elf_note *note);
/* Whether it describes kernels, in MessagePack. */
bool elf_note_is_metadata(const struct elf_note *note);

#endif
