/* How a trimmed ELF file holds its origin: as a note, in the room that metadata has left. Where
 * there is none, the entries of symbols that went hold as many of its parts as they can. */
#ifndef CODE_ELF_STORED_ORIGIN_H
#define CODE_ELF_STORED_ORIGIN_H

#include "code/elf/elf.h"
#include "findings/origin.h"

/* The identity, the two sums and the code tag, by rank. Each fits a symbol's value and size. */
#define ORIGIN_PARTS 3
#define ORIGIN_PART_SIZE 16
/* With its header. Zeros may follow in it. */
#define ORIGIN_NOTE_SIZE (12 + 12 + ORIGIN_PARTS * ORIGIN_PART_SIZE + 4)

bool elf_note_is_origin(const struct elf_note *note);
/* Whether an entry of a symbol table holds a part of an origin. */
bool elf_symbol_is_origin(const uint8_t *entry);
/* Passes over notes that do not parse. */
struct origin elf_origin(const struct elf *elf);

/* Fills all of `note`, which has ORIGIN_NOTE_SIZE bytes or more. */
void origin_put_note(const struct origin *origin, struct mut_span note);
/* `entries` are the offsets in `image` of symbols that have been zeroed. */
void origin_put_symbols(const struct origin *origin, const size_t *entries, size_t count,
			struct mut_span image);

#endif
