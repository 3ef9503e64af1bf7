/* A header's kernel is compiled into many fat binaries. Where replay finds one by name, it takes
 * any that is loaded, so of copies that are the same, one will do. */
#ifndef ENGINE_SELECT_COPIES_H
#define ENGINE_SELECT_COPIES_H

#include "findings/definitions.h"
#include "trim/likeness.h"

struct named_likeness {
	struct digest name;
	struct likeness likeness; /* of all the file's images that have the kernel */
};

/* What one file defines. Valid when zeroed. */
struct defined_code {
	struct defined_names names;
	VEC(struct named_likeness) likenesses; /* of the kernels that were asked about */
};

/* Adds what one more image has. */
bool likeness_add(struct defined_code *code, struct span name, struct likeness likeness,
		  struct error *err);
/* Call it after the last likeness_add. */
void likenesses_settle(struct defined_code *code);
struct likeness likeness_in(const struct defined_code *code, struct digest name);

struct kernel_copy {
	struct named_likeness kernel;
	size_t file;
	uint64_t loaded_at; /* 0 for before the first record, else 1 + its sequence number */
	bool stays;
};

struct kernel_copies {
	struct kernel_copy *at;
	size_t len, cap;
};

/* Lets more copies stay, until each has one like it that stays and is loaded no later. */
void copies_choose(struct kernel_copies *copies);

#endif
