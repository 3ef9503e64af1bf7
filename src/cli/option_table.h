/* The commands and options, in tables that the parser, --help, the manual page and the
 * completions are all made from. The options' rows are in option_rows.h. */
#ifndef CLI_OPTION_TABLE_H
#define CLI_OPTION_TABLE_H

#include "base/limit.h"
#include "base/text.h"
#include "policy/settings.h"
#include "report/report.h"

enum command {
	COMMAND_REDUCE,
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
	const char *details;     /* what its operands are */
	const char *examples[3]; /* the words after its name; the last may be NULL */
};

extern const struct command_info command_table[COMMAND_COUNT];

/* Whether the command writes a capture. */
static inline bool command_scrubs(enum command command)
{
	return command == COMMAND_SCRUB || command == COMMAND_REDUCE;
}

/* Whether the command reports findings. */
static inline bool command_has_findings(enum command command)
{
	return command_scrubs(command) || command == COMMAND_CHECK;
}

/* SARIF and HTML can only report findings. */
static inline bool command_has_format(enum command command, enum format format)
{
	return command_has_findings(command) || format == FORMAT_TEXT || format == FORMAT_JSON;
}

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

enum option {
#define OPTION(id, ...) OPT_##id,
#include "cli/option_rows.h"
#undef OPTION
	OPT_FIRST_LIMIT, /* each limit has an option, in the order of limit_table */
	OPT_COUNT = OPT_FIRST_LIMIT + LIMIT_COUNT,
};

#define KIND_LIST "KIND[,KIND]"

struct option_info {
	const char *heading; /* of the manual page's section that starts here, or NULL */
	const char *name;
	char letter;
	/* NULL if it takes none. Shells complete FILE, PATH, OUTPUT, DIR and KIND_LIST. */
	const char *argument;
	const char *const *words; /* what the argument can be, then NULL; or NULL for any text */
	unsigned commands;        /* a bit for each */
	bool is_rare;             /* only --help=all shows it */
	bool repeats;             /* giving it again adds to it */
	bool in_advice;           /* the commands that a report suggests must carry it too */
	/* Stores the argument, for an option that is also a key of policy files. May be NULL. */
	bool (*set)(struct settings *settings, const char *argument, struct error *err);
	const char *help;
};

struct option_info option_info(enum option option);
bool option_applies(enum option option, enum command command);
/* NULL unless the option sets a limit. */
const struct limit_info *option_limit(enum option option);
/* The limit's default, as a size or as a count. */
struct label limit_default_label(const struct limit_info *limit);

#endif
