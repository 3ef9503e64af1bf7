/* The parts of a demangled kernel's name. */
#ifndef LIST_KERNEL_NAME_H
#define LIST_KERNEL_NAME_H

#include "base/span.h"

/* "a::b" of "void a::b::f<c::d>(int)"; empty if it is in no namespace. */
struct span kernel_scope(struct span demangled);
/* Without the ".kd" of a kernel's descriptor, in any form that a demangler prints. */
struct span kernel_of_descriptor(struct span name);
/* Whether it is `wanted`, or is that without the return type, the parameters or also the template
 * arguments. */
bool kernel_is_called(struct span demangled, struct span wanted);

#endif
