/* Gives the chosen names their aliases: those that the map has, and else new ones. */
#ifndef ENGINE_RENAME_ASSIGN_H
#define ENGINE_RENAME_ASSIGN_H

#include "engine/rename/aliases.h"
#include "engine/rename/selection.h"
#include "policy/map.h"

/* Adds the new aliases to `map`. The result depends on the map and on which names there are, but
 * not on their order. */
bool aliases_assign(const struct names *names, const struct name_selection *selection,
		    const struct rules *rules, struct map *map, struct aliases *aliases_ret,
		    struct error *err);

#endif
