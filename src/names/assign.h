/* Gives the chosen names their aliases: those that the map has, and else new ones. */
#ifndef NAMES_ASSIGN_H
#define NAMES_ASSIGN_H

#include "names/aliases.h"
#include "names/map.h"
#include "names/matched.h"

/* Adds the new aliases to `map`. The result depends on the map and on which names there are, but
 * not on their order. */
bool aliases_assign(const struct names *names, const struct name_selection *selection,
		    const struct policy *policy, struct map *map, struct aliases *aliases_ret,
		    struct error *err);

#endif
