/* Finds the paths in instructions. Those are most of a code object, so one pass serves all
 * searches. */
#ifndef DETECT_INSTRUCTIONS_PATH_SEARCH_H
#define DETECT_INSTRUCTIONS_PATH_SEARCH_H

#include "detect/instructions/literal_paths.h"

struct instruction_search {
	struct span code;
	struct span gpu;  /* as for each_stored_text */
	bool prints;      /* as for paths_in_literals */
	path_fn *in_text; /* for plain text, which an assembler can put among instructions */
	literal_path_fn *in_literals;
	literal_path_fn *in_stores;
	void *context;
};

bool paths_in_instructions(const struct instruction_search *s);

#endif
