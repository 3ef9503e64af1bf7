/* Sees to it that no file which a run writes on the side replaces one that it reads. */
#ifndef CLI_GUARD_H
#define CLI_GUARD_H

#include "cli/options.h"

#include <sys/stat.h>

struct guarded_file {
	const char *path, *resolved;
	struct stat st; /* all zeros unless it exists */
	bool refused;
};

/* Valid when zeroed. */
struct guard {
	VEC(struct guarded_file) written;
	struct arena text;
};

/* Takes the files to be written from the options: reports, policies, a scrub's --map and the
 * output of `extract`. Fails if one is an input, is named twice, or lies in a capture. */
bool guard_start(struct guard *guard, const struct options *options, struct error *err);
/* For a path that the run comes to read or to make: a file, a folder, or "-". Fails if a file to
 * be written is the same, under any name. */
bool guard_protect(struct guard *guard, const char *path, struct error *err);
/* Whether `path`, as the options give it, may be written. Ask just before doing so. */
bool guard_allows(const struct guard *guard, const char *path);
void guard_free(struct guard *guard);

#endif
