/* Cuts the code and data of a linked image into pieces, each of which stays or goes as a whole.
 * Places are addresses, since some data has no bytes in the file. */
#ifndef TRIM_PIECES_H
#define TRIM_PIECES_H

#include "code/amdgpu/decode.h"
#include "code/elf/elf.h"

enum piece_type {
	PIECE_CODE, /* a kernel or a function with its padding, or code that no symbol marks */
	PIECE_DESCRIPTOR,
	PIECE_OBJECT,
	PIECE_SLOT,     /* of the global offset table */
	PIECE_STRING,   /* it has no symbol, but something points at its start */
	PIECE_UNMARKED, /* all other data between symbols, padding included */
	PIECE_SECTION,  /* one that is not known to consist of separate objects */
};

struct piece {
	struct range place;
	const struct elf_section *section;
	struct span name; /* of one of its symbols; may be empty */
	uint8_t type;
	bool is_sized;    /* a symbol gives its end */
	bool is_joined;   /* from symbols that overlap, and are not for the same bytes */
	bool is_entry;    /* a kernel starts in it */
	bool is_exported; /* the host can find it by name */
	size_t takers;    /* how many instructions and relocations of the image point into it */
};

/* A pointer in the image: a relocation, or a descriptor's way to its instructions. */
struct pointer {
	uint64_t place, target;
	uint64_t addend;           /* from the start of the object that a symbol names */
	const uint8_t *relocation; /* NULL for a descriptor's */
	const uint8_t *symbol;     /* the entry that the relocation names; may be NULL */
	bool is_external;          /* it has no target in the image */
	bool is_plain_address;     /* no symbol says which object is meant */
};

/* Valid when zeroed. Both lists are by place. */
struct pieces {
	const struct elf *elf;
	enum generation generation;
	VEC(struct piece) list;
	VEC(struct pointer) pointers;
};

/* Fails with ST_CORRUPT if the image's tables do not give a clear picture. */
bool pieces_cut(const struct elf *elf, enum generation generation, struct pieces *pieces_ret,
		struct error *err);
void pieces_free(struct pieces *pieces);

/* NULL if none holds the address. */
struct piece *piece_at(const struct pieces *pieces, uint64_t address);
/* The pointers that lie in it, by number. */
struct range pointers_in(const struct pieces *pieces, const struct piece *piece);
/* Empty if it has none in the file. */
struct span piece_bytes(const struct piece *piece);

static inline size_t piece_size(const struct piece *piece)
{
	return piece->place.to - piece->place.from;
}

/* Whether it would be no different once removed. */
static inline bool piece_is_blank(const struct piece *piece)
{
	return !piece->name.len && span_is_zero(piece_bytes(piece));
}

/* The name of the kernel that a descriptor is of. */
static inline struct span kernel_of(const struct piece *descriptor)
{
	return span_cut(descriptor->name, 0, descriptor->name.len - strlen(".kd"));
}

static inline bool piece_is_data(const struct piece *piece)
{
	return piece->type != PIECE_CODE && piece->type != PIECE_DESCRIPTOR;
}

#endif
