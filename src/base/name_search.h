/* Tries patterns on a mangled C++ name as its author wrote it. */
#ifndef BASE_NAME_SEARCH_H
#define BASE_NAME_SEARCH_H

#include "base/pattern.h"

/* One name, ready to be searched. Valid when zeroed. */
struct readable_name {
	/* The demangled name. If the demangler cannot read it: its qualified name, and then each of
	 * its identifiers, with NULs between them. Empty for a text that is no mangled name. */
	struct buf text;
	bool is_demangled;
	struct ranges identifiers; /* scratch */
};

/* `mangled` is one word. */
bool readable_name_set(struct readable_name *name, struct span mangled, struct error *err);
/* Whether the pattern spells C++, as in "ns::Tile<", which the text of a name that is not
 * demangled lacks, and the name has all the identifiers that it spells. That counts as a hit. */
bool readable_name_may_fit(const struct readable_name *name, const struct pattern *pattern);
void readable_name_free(struct readable_name *name);

#endif
