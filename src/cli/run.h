/* One run of a command: where its reports go, and its worst verdict so far. */
#ifndef CLI_RUN_H
#define CLI_RUN_H

#include "cli/accept.h"
#include "cli/guard.h"
#include "cli/options.h"
#include "engine/job.h"
#include "store/side_file.h"

struct open_report {
	struct report report;
	struct side_file file; /* zeroed for the screen */
};

struct run {
	struct options *options;
	struct guard guard;
	struct trusted_key trusted;
	struct stated_policy policy;
	struct open_report screen; /* the report that was asked for there, or else a summary */
	VEC(struct open_report) files;
	struct accept_file accept;
	struct passed_over passed_over;
	enum verdict verdict;
	struct arena text;
};

enum passed {
	PASSED_OTHER,
	PASSED_CODE, /* a library, a code file or a package, which `scrub -r` leaves */
};

void print_error(const char *text);

/* Opens the reports. Call run_finish afterwards, even if this fails. */
bool run_start(struct run *run, struct options *options, struct error *err);
void run_report(struct run *run, const struct result *result);
/* For a file that a search found, and that is no input. */
bool run_pass_over(struct run *run, const char *path, enum passed what, struct error *err);
/* For a file that may hold a capture or code, and cannot be opened: it is `unreadable`. If it
 * is a map instead, that is a `name` which nothing accepts. */
void run_unopened(struct run *run, const char *path, bool is_map, const char *why);
/* `error` is one that belongs to no input, or NULL. Frees the run, and returns the exit code. */
int run_finish(struct run *run, const char *error);

/* A job for `input`, set up as the options say. */
struct job run_job(const struct run *run, enum purpose purpose, const char *input);
void run_show_progress(const struct run *run, const struct activity *activity, const char *name,
		       size_t number, size_t count);

/* The commands. They fail only for an error that they have not reported as an input's result. */
bool command_batch(struct run *run, struct error *err);
bool command_reduce(struct run *run, struct error *err);
bool command_list(struct run *run, struct error *err);
bool command_translate(struct run *run, struct error *err);
bool command_extract(struct run *run, struct error *err);
bool command_compare(struct run *run, struct error *err);

#endif
