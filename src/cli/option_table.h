/* The commands and options, in one table that both the parser and --help read. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "base/limit.h"

#include <stddef.h>

enum command {
	COMMAND_SCRUB,
	COMMAND_CHECK,
	COMMAND_LIST,
	COMMAND_COMPARE,
	COMMAND_TRANSLATE,
	COMMAND_EXTRACT,
	COMMAND_COUNT,
};

struct command_info {
	const char *name, *usage, *summary;
	const char *details; /* what its operands are */
};

extern const struct command_info command_table[COMMAND_COUNT];

/* Whether its report is one of findings. */
static inline bool command_has_findings(enum command command)
{
	return command == COMMAND_SCRUB || command == COMMAND_CHECK;
}

enum option {
	OPT_OUTPUT,
	OPT_IN_PLACE,
	OPT_OUTPUT_DIR,
	OPT_BASE,
	OPT_ARCHIVE_FORMAT,
	OPT_SIGN_KEY,
	OPT_TRUSTED_KEY,
	OPT_DRY_RUN,
	OPT_RECURSIVE,
	OPT_FILES_FROM,
	OPT_NULL,
	OPT_KERNELS,
	OPT_STRINGS,
	OPT_BUFFER_VIEW,
	OPT_PROCESSES,
	OPT_EXCEPT,
	OPT_MATCH,
	OPT_KERNEL,
	OPT_FILE,
	OPT_TARGET,
	OPT_ASSUME_STOPPED,
	OPT_KEEP,
	OPT_REMOVE,
	OPT_ACCEPT,
	OPT_DENY,
	OPT_REDACT,
	OPT_BUFFERS,
	OPT_KEEP_BUFFERS_BELOW,
	OPT_PROCESS,
	OPT_UNTIL,
	OPT_RENAME,
	OPT_MAP,
	OPT_OUTGOING,
	OPT_POLICY,
	OPT_WRITE_ACCEPT,
	OPT_REASON,
	OPT_FORMAT,
	OPT_REPORT,
	OPT_DIGEST,
	OPT_SHOW_VALUES,
	OPT_VERBOSE,
	OPT_QUIET,
	OPT_COLOR,
	OPT_JOBS,
	OPT_MEMORY_LIMIT,
	OPT_HELP,
	OPT_FIRST_LIMIT, /* each limit has an option, in the order of limit_table */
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
bool option_applies(enum option option, enum command command);
/* NULL unless the option sets a limit. */
const struct limit_info *option_limit(enum option option);

#endif
