/* A killed process has no manifest, and so no list of its GPUs. But a device can only have run code
 * that was built for it. */
#ifndef ENGINE_SELECT_LAUNCHED_GPUS_H
#define ENGINE_SELECT_LAUNCHED_GPUS_H

#include "capture/events.h"

/* The targets of the code objects that the log launches, sorted. `gpus_ret` starts empty, and
 * stays so if a device that needs code launched none that names one GPU. */
bool launched_gpus(const struct events *events, struct strings *gpus_ret, struct arena *text,
		   struct error *err);

#endif
