/* The map as JSON; docs/renaming.md describes the format. */
#ifndef NAMES_MAP_JSON_H
#define NAMES_MAP_JSON_H

#include "names/map.h"

#define MAP_FORMAT_NAME "hrrscrub-map"

/* `map_ret` starts zeroed. No error quotes the text, which is secret. */
bool map_parse(struct span text, struct map *map_ret, struct error *err);
bool map_format(const struct map *map, struct buf *text_ret, struct error *err);

#endif
