/* --keep-data must name what is there, or the user would send something else than was meant. */
#ifndef ENGINE_KEPT_EVENTS_H
#define ENGINE_KEPT_EVENTS_H

#include "engine/index.h"

/* Needs the cut. The error names the last event, argument or byte that there is. */
bool check_kept_data(const struct log_index *log, struct error *err);

#endif
