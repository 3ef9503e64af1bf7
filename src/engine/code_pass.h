/* One loaded code file, from its bytes to its findings and its scrubbed bytes. Each image is read,
 * searched, decided and edited in turn, and the bundles around it are then packed again. */
#ifndef ENGINE_CODE_PASS_H
#define ENGINE_CODE_PASS_H

#include "detect/image_hook.h"
#include "policy/policy.h"

struct code_request {
	const struct policy *policy;
	enum code_use use;
	bool edit;            /* else nothing is packed, and only a hook changes bytes */
	bool skips_host_code; /* only the GPU code in it is read; none gives no images */
	/* An entry whose id it refuses is `unused`: not read, and left out. May be NULL. */
	bool (*entry_is_needed)(const void *context, struct span id);
	const void *entry_context;
	/* What replay looks up in the file; all that this cannot reach goes. NULL if all stays. */
	const struct defined_names *roots;
	const struct image_hook *hook; /* may be NULL */
};

/* One thread's memory, kept from file to file; valid when zeroed. */
struct code_scratch {
	struct code_memory walk;
	struct matcher matcher;
	struct buf packed;
};

struct code_outcome {
	struct findings found; /* with the images and the build folders; the caller frees it */
	bool changed;          /* or would be, if it were asked to edit */
};

/* An `unreadable` finding that is left out has no edit: the caller drops the whole file. */
bool code_pass(const struct code_request *request, struct code_scratch *scratch, struct buf *file,
	       struct code_outcome *outcome_ret, struct error *err);
void code_scratch_free(struct code_scratch *scratch);

#endif
