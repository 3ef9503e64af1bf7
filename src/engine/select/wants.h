/* The names that one process looks up, and where replay has to search for them. Private to this
 * folder. */
#ifndef ENGINE_SELECT_WANTS_H
#define ENGINE_SELECT_WANTS_H

#include "engine/select/copies.h"
#include "engine/select/selection.h"

struct name_state {
	bool is_defined;         /* in any code that was read */
	bool is_in_named_object; /* in a code object that a launch or a module load names */
	bool is_used_variable;
	/* Replay may take it from any loaded code. */
	bool is_wanted_kernel, is_wanted_variable;
};

/* Valid when zeroed. */
struct wants {
	struct table digests;
	struct name_state *names; /* numbered as those, with one more for all other names */
	bool any;
	bool lacks_a_kernel; /* one has no code object, and nothing was found to define it */
};

/* `defined` is as in needs.h. */
bool wants_list(const struct selection *selection, const struct defined_code *defined,
		size_t process, struct wants *wants, struct error *err);
struct name_state *wants_state(const struct wants *wants, struct digest name);
void wants_free(struct wants *wants);

/* Gives each loaded file of the process the names that replay may take from it. */
bool roots_assign(struct selection *selection, const struct defined_code *defined, size_t process,
		  const struct wants *wants, struct error *err);

#endif
