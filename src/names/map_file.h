/* The map on disk: JSON that only its owner can read, replaced whole and under a lock. */
#ifndef NAMES_MAP_FILE_H
#define NAMES_MAP_FILE_H

#include "names/map.h"

/* `map_ret` starts zeroed, and needs map_free even after a failure. */
bool map_read(const char *path, struct map *map_ret, struct error *err);
/* The same, but where `path` is NULL or names no file, it gives an empty map with a new key. */
bool map_read_or_start(const char *path, struct map *map_ret, struct error *err);

/* Adds to a map; it must take nothing away. */
typedef bool map_extender(void *context, struct map *map, struct error *err);

/* Reads the map, lets `extend` add to it, and writes it durably if it grew. Other threads and
 * processes wait meanwhile. `map` starts with nothing but the key that a new file gets. */
bool map_extend(const char *path, map_extender *extend, void *context, struct map *map,
		struct error *err);

#endif
