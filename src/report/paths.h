/* A page is passed around, and a folder can name a customer or a project. So without --show-values
 * it has only the last name of each path. A struct line from here is not escaped yet. */
#ifndef REPORT_PATHS_H
#define REPORT_PATHS_H

#include "base/text.h"
#include "report/report.h"

bool report_hides_folders(const struct report *report);
struct line shown_path(const struct report *report, const char *path);
/* A message about `result`, which may be NULL. */
struct line shown_error(const struct report *report, const struct result *result,
			const char *error);

#endif
