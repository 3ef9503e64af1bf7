/* Finds the identifiers in a name that is mangled by the Itanium C++ ABI. Demanglers do not say
 * where in the name each one stands, and libiberty's rejects some that clang writes for HIP. */
#ifndef NAMES_MANGLED_H
#define NAMES_MANGLED_H

#include "base/ranges.h"

/* Replaces the content of `identifiers` by those that the program's author chose, in order.
 * *parsed_ret is false if `name` is not exactly one mangled name. Only the lengths of the
 * identifiers decide that, never their text. */
bool mangled_identifiers(struct span name, struct ranges *identifiers, bool *parsed_ret,
			 struct error *err);

#endif
