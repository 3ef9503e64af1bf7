/* Writes a result as a tar or zip whose bytes depend on nothing but its files. */
#ifndef STORE_PACK_H
#define STORE_PACK_H

#include "store/sink.h"

/* After a failure, what was written to `fd` is no valid archive. */
bool pack_archive(struct sink *sink, const struct items *items, int fd, unsigned threads,
		  struct error *err);
/* Refuses names that the sink's format cannot spell. */
bool pack_check_names(const struct sink *sink, const struct items *items, struct error *err);

#endif
