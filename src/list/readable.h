/* Finds readable text among bytes, and makes any bytes safe to print. */
#ifndef LIST_READABLE_H
#define LIST_READABLE_H

#include "base/memory.h"

/* From this length on, the search tests eight bytes at once and is several times as fast. */
#define LONG_TEXT 16

/* Takes the next run of at least `least` bytes of printable ASCII, tabs and UTF-8 off `rest`. It
 * is empty if there is none. */
struct span next_readable(struct span *rest, size_t least);
/* Whether it is printable ASCII throughout. */
bool is_plain_text(struct span text);
/* A copy that is escaped as for a terminal, but never shortened. */
const char *safe_copy(struct arena *arena, struct span text, struct error *err);

#endif
