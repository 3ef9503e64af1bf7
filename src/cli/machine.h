/* What this process may use of the machine. */
#ifndef CLI_MACHINE_H
#define CLI_MACHINE_H

#include "engine/job.h"

/* Fills in whatever is 0 in `asked`, and lowers its threads and memory to what the limits on open
 * files and on memory allow. */
struct resources machine_resources(struct resources asked);
/* Lets code that is large beside `memory` spill into TMPDIR. */
void machine_allow_spilling(uint64_t memory);

#endif
