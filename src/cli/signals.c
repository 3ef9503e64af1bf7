#include "cli/signals.h"

#include "base/span.h"

#include <signal.h>

atomic_int stop_signal;

static void note_signal(int number)
{
	stop_signal = number;
}

void signals_catch(void)
{
	static const int stoppers[] = { SIGINT, SIGTERM, SIGHUP };
	/* No SA_RESTART, so that a wait on a pipe ends. */
	struct sigaction stop = { .sa_handler = note_signal, .sa_flags = (int)SA_RESETHAND }, old;

	for (size_t i = 0; i < COUNT_OF(stoppers); i++)
		if (sigaction(stoppers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
			sigaction(stoppers[i], &stop, NULL);
}

bool signals_forget_interrupt(void)
{
	if (!atomic_compare_exchange_strong(&stop_signal, &(int){ SIGINT }, 0))
		return false;
	signals_catch();
	return true;
}
