/* What a buffer's bytes look like. */
#ifndef LIST_LOOKS_H
#define LIST_LOOKS_H

#include "result/listing.h"

/* `sample` is not all zeros, and starts at a multiple of 8 in its buffer. */
enum look look_of(struct span sample);
/* Its start as text, as numbers or in hex. */
const char *preview_of(struct span sample, enum look look, struct arena *arena, struct error *err);

#endif
