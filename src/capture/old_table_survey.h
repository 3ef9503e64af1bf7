/* Finds which table a log of the old numbering has. */
#ifndef CAPTURE_OLD_TABLE_SURVEY_H
#define CAPTURE_OLD_TABLE_SURVEY_H

#include "capture/events.h"

/* Sets events->numbering.table and events->disputed. The id of a launch, which is known by its
 * shape, picks the table. A log with no launch gets the one that fits its records best. */
bool old_table_survey(struct events *events, struct error *err);

#endif
