/* Which of the names that records look up each code file defines. */
#ifndef ENGINE_SELECT_DEFINITIONS_H
#define ENGINE_SELECT_DEFINITIONS_H

#include "engine/code_queue.h"
#include "engine/select/selection.h"

struct defined {
	VEC(size_t) names;  /* numbers in the table, sorted */
	bool is_unreadable; /* so it may define others too */
};

struct definitions {
	const struct selection *draft;
	struct table names; /* the caller adds all that are of interest before the first reading */
	struct code_queue asked;
	struct defined *files; /* by entry of the tree */
	size_t *first_equal;   /* by entry: the one that stands for it in `files` */
};

/* `definitions` is zeroed, and needs definitions_free either way. */
bool definitions_start(struct definitions *definitions, const struct selection *draft,
		       struct error *err);
bool definitions_ask(struct definitions *definitions, size_t file, struct error *err);
/* Reads the files that were asked for since the last call. */
bool definitions_read(struct definitions *definitions, struct resources resources,
		      struct error *err);
/* A file that was not read defines nothing. */
const struct defined *definitions_of(const struct definitions *definitions, size_t file);
bool definitions_has(const struct definitions *definitions, size_t file, size_t name);
void definitions_free(struct definitions *definitions);

#endif
