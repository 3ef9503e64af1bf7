/* Makes many files durable with few system calls, where that is safe. */
#ifndef STORE_DURABILITY_H
#define STORE_DURABILITY_H

#include "base/table.h"
#include "store/io.h"

/* Syncs `dir` and everything below it, about `count` files, except for the entry `spared`. */
bool sync_all_below(int dir, const char *spared, size_t count, unsigned threads, struct error *err);
/* Syncs these folders below `root`. One that is gone needs no sync. */
bool sync_folders(int root, const struct table *folders, struct error *err);

#endif
