#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/option_table.h"

#include <stdio.h>

void help_overview(FILE *out);
/* `all` adds the rare options, the limits and the kinds. */
void help_command(enum command command, bool all);
void help_limits_and_kinds(void);
void help_version(void);

#endif
