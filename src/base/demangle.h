/* C++ names as c++filt prints them. Any thread may call it. */
#ifndef BASE_DEMANGLE_H
#define BASE_DEMANGLE_H

#include "base/memory.h"

#define DEMANGLE_NAME_MOST (4 * KIB)
#define DEMANGLE_TEXT_MOST (256 * KIB)
/* What follows a name's first dot is printed after this, and before a closing bracket. */
#define CLONE_START " [clone "

/* Replaces the content of `text_ret`, and puts a NUL behind its length. A name that is not
 * mangled, does not parse, or is past one of the limits comes back as it is. */
bool demangle(struct span name, struct buf *text_ret, struct error *err);

#endif
