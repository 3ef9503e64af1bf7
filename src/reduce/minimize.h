/* Delta debugging over items that are numbered from 0. It knows nothing of captures. */
#ifndef REDUCE_MINIMIZE_H
#define REDUCE_MINIMIZE_H

#include "base/ranges.h"

struct subset_test {
	/* `items` is sorted. Each subset that is tried lies within the last that passed. */
	bool (*passes)(void *context, const struct ranges *items, bool *passes_ret,
		       struct error *err);
	void *context;
};

/* All `count` items together are known to pass. `needed_ret` starts empty, and becomes the last
 * subset that passed. For k needed items it takes about k log2(count / k) tests. */
bool minimize(size_t count, struct subset_test test, struct ranges *needed_ret, struct error *err);
/* Tries only the first so many items, by bisection. None is known to fail, and all to pass. */
bool minimize_prefix(size_t count, struct subset_test test, struct error *err);

#endif
