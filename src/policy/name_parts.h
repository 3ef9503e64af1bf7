/* What in a symbol's name is its author's, and what belongs to the compiler, linker or runtime.
 * A name is made of parts: the runs of word bytes between its dots and other punctuation, less what
 * tools put around them, such as "__profc_" and ".kd". So a kernel, and every symbol and section
 * that is named after it, have one part in common. */
#ifndef POLICY_NAME_PARTS_H
#define POLICY_NAME_PARTS_H

#include "base/ranges.h"
#include "base/text.h"

static inline bool is_word_byte(unsigned c)
{
	return is_alnum(c) || c == '_' || c == '$' || c >= 0x80;
}

/* The first run of word bytes at or after `from`; empty and at the end if there is none. */
struct range next_word(struct span text, size_t from);

/* From the first part to the last; empty if the runtime or the linker knows the whole name. */
struct span symbol_core(struct span name);
struct span section_core(struct span name);
/* Steps *part, which starts zeroed, to the next part of a core. False after the last. */
bool core_next_part(struct span core, struct range *part);

/* Replaces the content of `identifiers` by those of a part that get an alias. A part that is no
 * mangled name is one identifier. */
bool part_identifiers(struct span part, struct ranges *identifiers, struct error *err);

/* `list` has a space before and after each word. */
bool word_is_listed(struct span word, const char *list);

#endif
