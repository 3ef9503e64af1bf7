/* What this process may use of the machine. */
#ifndef CLI_MACHINE_H
#define CLI_MACHINE_H

#include "engine/plan.h"

/* Fills in whatever is 0 in `asked`, and lowers the threads to what the open-file limit allows. */
struct resources machine_resources(struct resources asked);

#endif
