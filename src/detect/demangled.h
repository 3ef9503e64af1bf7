/* Tries the user's patterns on C++ names as people read them. */
#ifndef DETECT_DEMANGLED_H
#define DETECT_DEMANGLED_H

#include "detect/detect.h"

/* Steps *name to the next text, from name->to on, that may be a mangled name. */
bool mangled_next(struct span bytes, struct range *name);
/* Replaces the content of `hits` with the hits in the demangled name, which is then in `text`. */
bool demangled_search(const struct detector *d, struct span name, struct buf *text,
		      struct pattern_hits *hits);

#endif
