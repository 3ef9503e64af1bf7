/* Finds the code objects that fit a description, through all containers. */
#ifndef LIST_EXTRACT_H
#define LIST_EXTRACT_H

#include "list/list.h"

/* Each may be NULL. */
struct wanted_code {
	const char *kernel; /* mangled or demangled */
	const char *file; /* the start of a stored file's name, an image's hash or its code hash */
	const char *target;
};

struct fitting_code {
	struct hash_name hash; /* the name that HRR would give it, which `file` accepts */
	struct digest content;
	const char *target;
	const char *file; /* the first that holds it */
	uint64_t size;
	bool has_exact_target;
};

/* Valid when zeroed. */
struct extraction {
	VEC(struct fitting_code) builds; /* distinct, by target and hash */
	struct buf bytes;                /* of the build, if there is just one */
	struct strings other_targets;    /* of code that fits but for its target */
	struct arena text;
};

bool extract_code(const struct index *index, const struct list_request *request,
		  struct wanted_code wanted, struct extraction *extraction_ret, struct error *err);
void extraction_free(struct extraction *extraction);

#endif
