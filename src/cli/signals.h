/* The signals that ask a run to stop. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdatomic.h>
#include <stdbool.h>

/* The number of the one that came, or 0. */
extern atomic_int stop_signal;

/* Until this is called nothing has been written, and a signal may kill at once. Afterwards, a
 * second one does. */
void signals_catch(void);
/* If the signal was that of Ctrl-C, the run goes on as if none had come. */
bool signals_forget_interrupt(void);

#endif
