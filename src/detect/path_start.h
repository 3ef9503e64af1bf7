/* Where the words of a message end, and a path starts. */
#ifndef DETECT_PATH_START_H
#define DETECT_PATH_START_H

#include "base/span.h"

/* Whether a rooted path can start at `at`, going by what comes before it. */
bool root_starts(struct span text, size_t at);
/* Walks back from the last separator of a path to its start. */
size_t path_start(struct span text, size_t separator);

#endif
