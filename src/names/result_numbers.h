/* What a map knows of event numbers. It has an entry for each result that --only-events numbered
 * anew, and for each later result, so that the last entry is of the last result. */
#ifndef NAMES_RESULT_NUMBERS_H
#define NAMES_RESULT_NUMBERS_H

#include "names/map.h"

struct result_numbers {
	uint64_t serial;  /* tells two equal entries apart */
	struct span name; /* the last part of OUTPUT, as result_name_make gives it */
	/* The old numbers of its events, as in "3,17,100-104". Empty if those have not changed. */
	struct span events;
};

/* All but letters, digits, ".", "-" and "_" becomes "_". */
bool result_name_make(const char *output, struct buf *name_ret, struct error *err);

/* Fails with ST_CORRUPT if the name or the events are not of those forms. */
bool map_add_result(struct map *map, struct result_numbers result, struct error *err);
struct result_numbers map_result(const struct map *map, size_t number);

#endif
