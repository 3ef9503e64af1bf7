/* Runs one command of the user's, and leaves nothing of it running. */
#ifndef REDUCE_CHILD_H
#define REDUCE_CHILD_H

#include "base/memory.h"

struct child_request {
	const char *command;  /* for sh -c */
	const char *argument; /* is added to it as one word, which the shell never parses */
	double timeout;       /* all times are in seconds */
	/* Gets each line of its output and its errors, with the time since it started. A very long
	 * line comes in parts. May be NULL. */
	void (*take_line)(void *context, struct span line, double seconds);
	void *context;
};

/* Two of a shell's statuses. */
enum { CANNOT_EXECUTE = 126, NO_SUCH_COMMAND };

struct child_end {
	int status; /* as a shell gives it: 128 + the number of a fatal signal */
	bool timed_out;
	double seconds;
};

/* It gets a process group of its own, no input and no core dumps. Once the activity is to stop, the
 * group is ended and this fails. */
bool child_run(const struct child_request *request, struct child_end *end_ret, struct error *err);

/* By a clock that is never set. */
double seconds_now(void);

#endif
