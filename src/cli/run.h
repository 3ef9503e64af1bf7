/* One run of a command: where its reports go, and its worst verdict so far. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/options.h"

struct run {
	struct options *options;
	struct report reports[2]; /* the one asked for, and a summary if that goes to a file */
	size_t report_count;
	enum verdict verdict;
};

void print_error(const char *text);

/* Even after a failure, the run can be finished. */
bool run_start(struct run *run, struct options *options, struct error *err);
void run_record(struct run *run, const struct outcome *outcome);
/* `error` is one that belongs to no input, or NULL. Returns the exit code. */
int run_finish(struct run *run, const char *error);

struct job run_job(const struct run *run, enum purpose purpose, const char *input);
void run_show_progress(const struct run *run, const char *name, size_t number, size_t count);

/* They fail only for an error that belongs to no input. */
bool command_batch(struct run *run, struct error *err);
bool command_list(struct run *run, struct error *err);
bool command_compare(struct run *run, struct error *err);

#endif
