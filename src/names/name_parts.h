/* What in a symbol's name is its author's, and what belongs to the compiler, linker or runtime.
 * A name is made of parts: the runs of word bytes between its dots and other punctuation, less what
 * tools put around them, such as "__profc_" and ".kd". So a kernel, and every symbol and section
 * that is named after it, have one part in common. */
#ifndef NAMES_NAME_PARTS_H
#define NAMES_NAME_PARTS_H

#include "base/word.h"

/* From the first part to the last; empty if the runtime or the linker knows the whole name. */
struct span symbol_core(struct span name);
struct span section_core(struct span name);
/* Steps *part, which starts zeroed, to the next part of a core. False after the last. */
bool core_next_part(struct span core, struct range *part);

/* Replaces the content of `identifiers` by those of a part that get an alias. A part that is no
 * mangled name is one identifier. */
bool part_identifiers(struct span part, struct ranges *identifiers, struct error *err);

/* Whether any of the above would take the word for a tool's, so that it cannot be an alias. */
bool word_is_reserved(struct span word);

#endif
