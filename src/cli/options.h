/* The command line. Abbreviations are refused, since a later option would break them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/option_table.h"
#include "engine/job.h"
#include "report/report.h"

struct report_request {
	const char *path; /* "-" for the screen */
	enum format format;
};

struct typed_option {
	enum option option;
	const char *value; /* "" for a flag */
};

struct options {
	enum command command;
	const char *given[OPT_COUNT];   /* the last argument; "" for a flag; NULL if it is absent */
	VEC(struct typed_option) typed; /* every option, in the order given */
	struct strings operands, matches, excepts, policy_paths;
	VEC(struct report_request) reports; /* one for each --report */
	struct policy policy;
	struct resources resources;
	struct signing_key key;
	uint64_t address; /* of --address */
	uint64_t tries;
	double timeout, time_limit; /* in seconds */
	enum packing packing;
	enum format format; /* of the first report, or of the screen if there is none */
	enum color color;
	bool digest; /* asked for, or implied by an HTML report */
	struct arena text;
};

/* `argv` starts after the command. `options_ret` needs options_free either way. After a failure
 * it still knows of --format and --report, so that the failure can be reported as asked. */
bool options_parse(enum command command, char **argv, struct options *options_ret,
		   struct error *err);
void options_free(struct options *options);

#endif
