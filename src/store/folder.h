/* Reading and removing folders. No link is followed. */
#ifndef STORE_FOLDER_H
#define STORE_FOLDER_H

#include "store/io.h"

/* The names in `path`, sorted. A failure to read the folder also leaves errno set. */
bool folder_names(int dir, const char *path, struct arena *arena, struct strings *names_ret,
		  struct error *err);
/* Whether everything below `path` can be listed, and stays within these two limits. */
bool folder_is_within(const char *path, size_t entries_most, uint64_t bytes_most);
/* Removes a file, or a folder with all that is in it. */
bool folder_remove(int dir, const char *name, struct error *err);
/* Removes everything inside `dir` except the entry `spared`, which may be NULL. */
bool folder_empty(int dir, const char *spared, struct error *err);
/* Like mkdir -p, for the folder that will hold `path`. */
bool folder_make_parents(const char *path, struct error *err);

#endif
