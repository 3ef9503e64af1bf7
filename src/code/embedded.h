/* Finds GPU code among other bytes: an array in a host program, a row of a database. */
#ifndef CODE_EMBEDDED_H
#define CODE_EMBEDDED_H

#include "base/span.h"

/* How much of the code embedded_length wants to see. */
#define EMBEDDED_HEAD_SIZE (64 * KIB)

struct reading;

/* The first place where a GPU's ELF file or a bundle starts, or bytes.len. It takes a plausible
 * header, of CODE_HEAD_SIZE bytes, and not just a magic number. */
size_t embedded_find(struct span bytes);
/* How long the code at such a place is, by its header. `room` bytes are left from there on. Code
 * that claims more is cut down to its start, and so reads as damaged. */
uint64_t embedded_length(struct span head, uint64_t room);
/* Reads all such code in `bytes` as members of the part. They are its own bytes, or decoded from
 * those. */
bool embedded_read(struct reading *r, struct span bytes, bool are_decoded);

#endif
