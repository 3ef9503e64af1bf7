/* A writer registers every device variable of a program. Replay needs one only if another record
 * names its address on the host, or points into it on the device. */
#ifndef ENGINE_VARIABLE_USES_H
#define ENGINE_VARIABLE_USES_H

#include "engine/index.h"

/* Fills each log's `idle_variables`. It reads the logs again if they register any. */
bool find_idle_variables(struct index *index, unsigned threads, struct error *err);

#endif
