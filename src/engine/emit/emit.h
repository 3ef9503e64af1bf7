/* Writes what a plan says, out of sight: makes and names the new files, and lists what the result
 * consists of. Nothing is searched here, and nothing is published. */
#ifndef ENGINE_EMIT_EMIT_H
#define ENGINE_EMIT_EMIT_H

#include "capture/signing.h"
#include "engine/plan/plan.h"
#include "store/sink.h"

/* The new bytes of one file. */
struct output {
	bool exists;
	bool is_merged; /* another stored file holds the same bytes, under the same name */
	struct staged_file staged;
	struct hash name; /* of a stored file */
};

struct staged_entry {
	struct output own, zeros;
};

struct emit_request {
	unsigned threads;
	const struct limits *limits;
	const struct signing_key *key; /* may be NULL */
};

struct staging {
	const struct plan *plan;
	struct emit_request request;
	struct sink *sink;
	struct staged_entry *files;           /* one for each of the tree's entries */
	struct output *parts;                 /* one for each of the plan's */
	size_t (*stored_counts)[STORE_COUNT]; /* in the result, by process */
	struct items items;
	uint64_t merged; /* code files */
	bool changes_anything;
	struct arena text;
};

/* `staging_ret` needs staging_free either way. */
bool emit(const struct plan *plan, struct emit_request request, struct sink *sink,
	  struct staging *staging_ret, struct error *err);
void staging_free(struct staging *staging);

#endif
