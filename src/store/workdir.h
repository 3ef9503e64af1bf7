/* A private folder where results wait until they are whole. Its name is fixed, so that the next
 * run finds and clears what a killed one left, and a lock on a file inside keeps runs apart, on
 * other nodes too. */
#ifndef STORE_WORKDIR_H
#define STORE_WORKDIR_H

#include "store/io.h"

#include <limits.h>

/* Inside a capture that is scrubbed in place. */
#define WORKDIR_IN_PLACE ".hrrscrub-work"
/* Beside an output, after its name. */
#define WORKDIR_SUFFIX ".hrrscrub-tmp"

struct workdir {
	int parent; /* not owned */
	char name[NAME_MAX + 1];
	int fd, lock_fd;
};

#define WORKDIR_EMPTY ((struct workdir){ .parent = -1, .fd = -1, .lock_fd = -1 })

struct workdir workdir_in_place(int capture);
struct workdir workdir_beside(int parent, const char *output_name);
/* Creates it, or takes over a stale one with its contents. */
bool workdir_claim(struct workdir *work, struct error *err);
bool workdir_clear(struct workdir *work, struct error *err);
/* Makes everything that was written below it durable. */
bool workdir_sync(struct workdir *work, size_t file_count, unsigned threads, struct error *err);
/* Removes it if it was claimed. */
bool workdir_remove(struct workdir *work, struct error *err);
/* Unlocks the folder, and leaves it for the next run. */
void workdir_abandon(struct workdir *work);

/* Takes an flock without waiting. A file system that has no locks counts as granting it. */
bool lock_now(int fd, int operation, struct error *err);

#endif
