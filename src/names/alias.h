/* Makes the alias of an identifier from the map's key. An alias is as long as its identifier, and
 * looks like "k7Qm2Bxxxxxx": ALIAS_STEM keyed characters, so that a shortened name is still told
 * apart, and then filler, so that compressed code does not outgrow its place. */
#ifndef NAMES_ALIAS_H
#define NAMES_ALIAS_H

#include "names/map.h"

/* After so many attempts, each alias of one or two letters has almost surely been offered. */
static inline uint32_t alias_attempts(size_t len)
{
	return len == 1 ? 2500 : 100000;
}

/* The first attempts keep to a shape that real identifiers rarely have. */
#define ALIAS_SHAPELY_ATTEMPTS 64

/* False if all of it must stay, as in "Sp3". */
bool alias_is_possible(struct span identifier);
/* Writes identifier.len bytes, which end in `ending`. Each `attempt` gives another candidate; the
 * caller takes the first that suits and is free. */
bool alias_candidate(const uint8_t key[MAP_KEY_SIZE], struct span identifier, struct span ending,
		     uint32_t attempt, uint8_t *alias_ret, struct error *err);
/* Whether the replayer treats the two alike, and nobody takes the alias for a mangled name. The
 * maps of release 0.2.0 have aliases without TENSILE_PREFIX, and those still suit. */
bool alias_suits(struct span identifier, struct span alias);

#endif
