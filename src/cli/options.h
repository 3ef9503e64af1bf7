/* The command line. Abbreviations are refused, since a later option would break them. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/option_table.h"
#include "report/report.h"

enum color { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER };

struct options {
	enum command command;
	const char *given[OPT_COUNT]; /* the last argument; "" for a flag; NULL if it is absent */
	struct strings operands, matches;
	struct policy policy;
	struct choices choices;
	struct resources resources;
	struct signing_key key;
	enum packing packing;
	enum format format;
	enum color color;
	struct arena text;
};

/* `argv` starts after the command. `options_ret` needs options_free either way. After a failure
 * it still knows of --format and --report, so that the failure can be reported as asked. */
bool options_parse(enum command command, char **argv, struct options *options_ret,
		   struct error *err);
void options_free(struct options *options);
/* A number with an optional K, M, G or T, which are powers of 1024. */
bool parse_size(const char *text, uint64_t *value_ret);

#endif
