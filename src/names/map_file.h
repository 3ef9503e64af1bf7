/* The map on disk: JSON that only its owner can read, replaced whole and under a lock. */
#ifndef NAMES_MAP_FILE_H
#define NAMES_MAP_FILE_H

#include "names/map.h"

#include <sys/stat.h>

#define MAP_BYTES_MOST GIB

/* `map_ret` starts zeroed, and needs map_free even after a failure. */
bool map_read(const char *path, struct map *map_ret, struct error *err);

/* A map file and its content, for one job after another. It is read again only if it has changed,
 * and whatever it once held is put back if it goes missing. Set `path`, and zero the rest. */
struct map_file {
	const char *path; /* if it is NULL or names no file, the map is empty and has a new key */
	struct map map;
	bool is_read;
	struct stat seen;      /* the file as it was read or written; zeroed if there was none */
	struct map_size saved; /* these entries have been on disk, so results may depend on them */
	bool lacks_saved;      /* the file has lost some of those */
	uint64_t bytes_written;
};

/* Brings file->map up to date. */
bool map_file_read(struct map_file *file, struct error *err);
/* Adds to file->map only. The next map_file_extend writes it. */
bool map_file_add(struct map_file *file, const struct map *additions, struct error *err);

/* May call map_file_add. */
typedef bool map_extender(void *context, struct error *err);

/* Reads the map, calls `extend`, and writes the map durably if the file lacks anything. Other
 * processes wait meanwhile. */
bool map_file_extend(struct map_file *file, map_extender *extend, void *context, struct error *err);
/* Writes the map again if its file has vanished or was replaced since map_file_extend. */
bool map_file_restore(struct map_file *file, struct error *err);

#endif
