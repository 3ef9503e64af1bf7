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
	const struct image_hook *hook; /* may be NULL */
	uint64_t memory;               /* what it may hold, the file included; 0 for no bound */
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
	/* If not 0, request->memory is too little, and all else is empty. Reserve this much, load
	 * the file again and repeat. */
	uint64_t memory_needed;
};

/* An `unreadable` finding that is left out has no edit: the caller drops the whole file. */
bool code_pass(const struct code_request *request, struct code_scratch *scratch, struct buf *file,
	       struct code_outcome *outcome_ret, struct error *err);
/* What to reserve at first for a file of `size` bytes that starts with `head`. */
uint64_t code_pass_memory(struct span head, uint64_t size, const struct limits *limits);
void code_scratch_free(struct code_scratch *scratch);

#endif
