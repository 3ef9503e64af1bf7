/* Whether a process is still writing its capture. */
#ifndef CAPTURE_LIVENESS_H
#define CAPTURE_LIVENESS_H

#include "capture/layout.h"

/* Fails if a writer is running on this machine. With `strict` it also fails if a marker leaves
 * open whether one is running on another. */
bool liveness_check(const struct capture *capture, bool strict, struct error *err);

#endif
