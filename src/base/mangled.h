/* Finds the identifiers in a name that is mangled by the Itanium C++ ABI. Demanglers do not say
 * where in the name each one stands, and libiberty's rejects some that Clang writes for HIP. */
#ifndef BASE_MANGLED_H
#define BASE_MANGLED_H

#include "base/ranges.h"

/* Replaces the content of `identifiers` by those that the program's author chose, in order.
 * *parsed_ret is false if `name` is not exactly one mangled name. Only the lengths of the
 * identifiers decide that, never their text. */
bool mangled_identifiers(struct span name, struct ranges *identifiers, bool *parsed_ret,
			 struct error *err);
/* The same for only those of the qualified name: a, b and f of a::b<c>::f(d). Of a name that does
 * not parse, it gives those before the place where it stops. */
bool mangled_qualified_name(struct span name, struct ranges *identifiers, struct error *err);

/* Whether the name parses, and a demangler is sure to be done with it soon. */
bool mangled_is_tame(struct span name);

#endif
