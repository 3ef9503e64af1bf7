/* The commands and options, in one table that both the parser and --help read. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "base/limit.h"

#include <stddef.h>

enum command { COMMAND_SCRUB, COMMAND_CHECK, COMMAND_LIST, COMMAND_COMPARE, COMMAND_COUNT };

struct command_info {
	const char *name, *usage, *summary;
};

extern const struct command_info command_table[COMMAND_COUNT];

enum option {
	OPT_OUTPUT,
	OPT_IN_PLACE,
	OPT_OUTPUT_DIR,
	OPT_BASE,
	OPT_ARCHIVE_FORMAT,
	OPT_SIGN_KEY,
	OPT_DRY_RUN,
	OPT_RECURSIVE,
	OPT_FILES_FROM,
	OPT_NULL,
	OPT_ASSUME_STOPPED,
	OPT_MATCH,
	OPT_KEEP,
	OPT_REMOVE,
	OPT_DENY,
	OPT_REDACT,
	OPT_BUFFERS,
	OPT_POLICY,
	OPT_FORMAT,
	OPT_REPORT,
	OPT_SHOW_VALUES,
	OPT_VERBOSE,
	OPT_QUIET,
	OPT_COLOR,
	OPT_JOBS,
	OPT_MEMORY_LIMIT,
	OPT_HELP,
	OPT_FIRST_LIMIT,
	OPT_COUNT = OPT_FIRST_LIMIT + LIMIT_COUNT,
};

struct option_info {
	const char *name;
	char letter;
	const char *argument; /* NULL if it takes none */
	unsigned commands;    /* a bit for each */
	const char *help;
};

struct option_info option_info(enum option option);

#endif
