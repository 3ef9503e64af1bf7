/* Encodes a section of notes again, with fewer kernels and printf formats. */
#ifndef CODE_ELF_FEWER_NOTES_H
#define CODE_ELF_FEWER_NOTES_H

#include "code/elf/stored_origin.h"

/* `section` lies in `image`, and `gone` holds the places there of the entries to leave out, in
 * order. The origin's note fills the room that is left; it is an ST_CORRUPT error if there is too
 * little. */
bool notes_leave_out(const struct elf_section *section, const struct ranges *gone,
		     const struct origin *origin, struct mut_span image, struct error *err);

#endif
