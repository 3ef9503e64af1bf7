/* --remove timing. Replay uses times only to apply the entries of region files between the right
 * calls. So each time becomes the count of the entries' distinct times up to it, which keeps that
 * order and nothing else. With no entries, all times become 0. Thread ids always do. */
#ifndef ENGINE_TIMELINE_H
#define ENGINE_TIMELINE_H

#include "base/memory.h"

/* Those distinct times that are above 0, rising. Valid when zeroed. */
struct timeline {
	int64_t *at;
	size_t len, cap;
};

bool timeline_add(struct timeline *timeline, int64_t time, struct error *err);
/* Of a file in regions/. */
bool timeline_add_regions(struct timeline *timeline, struct span file, struct error *err);
/* Call it after the last time is added. */
void timeline_settle(struct timeline *timeline);
/* Whether no time up to `latest` would change. */
bool timeline_is_flat(const struct timeline *timeline, uint64_t latest);

void flatten_record(const struct timeline *timeline, struct mut_span record);
/* An unfinished last batch becomes zeros. Returns whether anything changed. */
bool flatten_regions(const struct timeline *timeline, struct mut_span file);

#endif
