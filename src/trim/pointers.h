/* Reads the relocations that the loader applies. */
#ifndef TRIM_POINTERS_H
#define TRIM_POINTERS_H

#include "trim/pieces.h"

/* Appends them to pieces->pointers. Fails with ST_CORRUPT on a table of another form. */
bool pointers_read(struct pieces *pieces, struct error *err);
/* The loader refuses R_AMDGPU_NONE. So a relocation goes by pointing at the image's first byte. */
void relocation_clear(struct mut_span entry);

#endif
