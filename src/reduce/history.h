/* The journal of `reduce`: what each run has shown. The search is the same every time, so after a
 * kill it starts again, and takes the runs that it has had from here. */
#ifndef REDUCE_HISTORY_H
#define REDUCE_HISTORY_H

#include "base/digest.h"
#include "base/table.h"
#include "reduce/sighting.h"

#define HISTORY_NAME "runs"

struct history {
	int fd;
	struct digest identity;
	struct table keys;
	VEC(struct sighting) sightings; /* one for each of those */
};

#define HISTORY_EMPTY ((struct history){ .fd = -1 })

/* `identity` stands for the input and the command. Entries with another are dropped, and so is one
 * that a kill has torn. `history` needs history_close either way. */
bool history_open(struct history *history, int folder, struct digest identity, struct error *err);
/* NULL if there was no such run. It is valid until the next is added. */
const struct sighting *history_find(const struct history *history, struct digest key);
/* It is on disk when this returns. */
bool history_add(struct history *history, struct digest key, const struct sighting *sighting,
		 struct error *err);
/* Drops the later runs from the file, for the next command that opens it. */
bool history_keep_first(struct history *history, size_t runs, struct error *err);
void history_close(struct history *history);

#endif
