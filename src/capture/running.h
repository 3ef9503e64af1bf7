/* What /proc says about the processes on this machine. It is read once for all the questions that
 * come within a moment of each other, from any thread. */
#ifndef CAPTURE_RUNNING_H
#define CAPTURE_RUNNING_H

#include "store/io.h"

struct proc_text {
	char text[1024];
};

/* This boot's id with a space behind it, as a writer's marker starts. Empty if /proc hides it. */
bool running_boot_id(struct proc_text *id_ret, struct error *err);
/* *pid_ret is a process that started at this clock tick, or 0. */
bool running_since(uint64_t start, uint64_t *pid_ret, struct error *err);
/* *pid_ret is a process that has this event log open for writing, or 0. */
bool running_writer_of(const struct stat *events, uint64_t *pid_ret, struct error *err);

#endif
