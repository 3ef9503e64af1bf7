/* Walks the images of a code file that a process could load, and the names that they define. */
#ifndef COMPARE_CODE_IMAGES_H
#define COMPARE_CODE_IMAGES_H

#include "compare/explain.h"

struct defined_name {
	struct span name;
	uint64_t image;  /* a hash of the instructions and of other parts that the scrub did not
			    change */
	uint64_t kernel; /* as from kernel_digest, or 0 */
};

typedef bool definition_fn(void *context, struct defined_name defined, struct error *err);

struct definition_walk {
	definition_fn *each; /* may be NULL */
	void *context;
	const struct table *digested; /* the kernels that get a digest; may be NULL */
	/* Results: */
	uint64_t identity; /* over the hashes of the images */
	bool is_damaged;   /* some part does not parse; the walk goes on behind it */
};

/* Passes over the bundle entries that fit none of c->gpus. */
bool images_walk(struct checker *c, struct span file, struct definition_walk *walk);

#endif
