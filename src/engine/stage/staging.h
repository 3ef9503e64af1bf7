/* Carries out the fates: makes and names the new files, and lists what the result consists of.
 * Nothing is searched here, and nothing is published. */
#ifndef ENGINE_STAGE_STAGING_H
#define ENGINE_STAGE_STAGING_H

#include "engine/fates.h"

/* A new content. */
struct output {
	bool exists;
	bool is_merged; /* another stored file holds the same bytes, under the same name */
	struct staged_file staged;
	struct hash name; /* of a stored file */
};

struct staged_entry {
	struct output own, zeros;
};

struct staging {
	const struct examination *examination;
	struct sink *sink;
	struct staged_entry *files;           /* one for each of the tree's entries */
	size_t (*stored_counts)[STORE_COUNT]; /* in the result, by process */
	struct items items;
	uint64_t merged; /* code files */
	bool changes_anything;
	struct arena text;
};

/* `staging_ret` needs staging_free either way. */
bool stage(const struct examination *examination, struct sink *sink, struct staging *staging_ret,
	   struct error *err);
void staging_free(struct staging *staging);

#endif
