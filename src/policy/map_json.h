/* The map as JSON; docs/renaming.md describes the format. */
#ifndef POLICY_MAP_JSON_H
#define POLICY_MAP_JSON_H

#include "policy/map.h"

/* `map_ret` starts zeroed. No error quotes the text, which is secret. */
bool map_parse(struct span text, struct map *map_ret, struct error *err);
bool map_format(const struct map *map, struct buf *text_ret, struct error *err);

#endif
