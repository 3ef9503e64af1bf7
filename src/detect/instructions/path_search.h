/* The paths in instructions, which are most of a code object and so are passed over once. */
#ifndef DETECT_INSTRUCTIONS_PATH_SEARCH_H
#define DETECT_INSTRUCTIONS_PATH_SEARCH_H

#include "detect/instructions/literal_paths.h"

struct instruction_search {
	struct span code;
	bool prints;      /* as for paths_in_literals */
	path_fn *in_text; /* that lies among instructions, as an assembler can put it there */
	literal_path_fn *in_literals;
	literal_path_fn *in_stores;
	void *context;
};

bool paths_in_instructions(const struct instruction_search *s);

#endif
