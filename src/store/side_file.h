/* A file that a run writes beside its result: a report, a map, a list of acceptances. It replaces
 * the old one whole and at the end, so that a failed run costs nothing, and another name of the
 * old file keeps its content. */
#ifndef STORE_SIDE_FILE_H
#define STORE_SIDE_FILE_H

#include "store/io.h"

#include <stdio.h>

/* Valid when zeroed. */
struct side_file {
	FILE *out; /* where the caller writes */
	const char *path;
	mode_t mode;
	bool direct; /* see side_file_is_direct: there is no file to replace */
};

/* Proves that `path` can be written, and leaves what is there alone. `mode` is as for open(). */
bool side_file_open(struct side_file *file, const char *path, mode_t mode, struct error *err);
/* Puts the new file in place and syncs it. Closes `out` even on failure. */
bool side_file_commit(struct side_file *file, struct error *err);
void side_file_discard(struct side_file *file);

/* Opens, writes and commits. */
bool side_file_write(const char *path, struct span content, mode_t mode, struct error *err);
/* Whether writing `path` would go to a pipe, a terminal or an inherited descriptor. */
bool side_file_is_direct(const char *path);

/* Keeps other runs from extending the same file, between reading it and replacing it. */
struct side_lock {
	const char *path;
	int fd;       /* of the file, for reading */
	bool is_held; /* false where the file system has no locks */
};

/* Waits for the lock. A missing file is created empty. `lock_ret` needs side_file_unlock even after
 * a failure. */
bool side_file_lock(const char *path, mode_t mode, struct side_lock *lock_ret, struct error *err);
/* For a private file whose lock is held. Clears the hidden copy that a killed run left, and
 * replaces the file unless `content` is NULL. The file keeps its owner. */
bool side_file_renew(const struct side_lock *lock, const struct span *content, struct error *err);
/* Removes the file if it is still empty. */
void side_file_unlock(struct side_lock *lock);

#endif
