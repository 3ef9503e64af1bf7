/* The code images of a capture, as `list` shows them. */
#ifndef LIST_INVENTORY_H
#define LIST_INVENTORY_H

#include "engine/plan.h"

enum match_basis { MATCH_NONE, MATCH_CODE_HASH, MATCH_IDENTITY, MATCH_BUILD_ID };

struct listed_image {
	const struct image *image;
	size_t file;
	uint32_t process;
	kind_set holds;
	size_t loaded_by; /* how many processes have this very build */
	bool other_build; /* another process has the same kernels built differently */
	const char *match;
	enum match_basis basis;
};

/* Valid when zeroed. It points into the plan. */
struct inventory {
	VEC(struct listed_image) images; /* by process, then by file */
	size_t processes;                /* that have any code */
	bool searched;                   /* for matches */
	struct arena text;
};

bool inventory_take(const struct plan *plan, struct inventory *inventory_ret, struct error *err);
/* Looks for each image in private files, and in the files below private folders. */
bool inventory_match(struct inventory *inventory, const struct plan *plan,
		     const struct strings *paths, struct error *err);
void inventory_free(struct inventory *inventory);

#endif
