#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/option_table.h"

#include <stdio.h>

void help_overview(FILE *out);
void help_command(enum command command);
void help_version(void);

#endif
