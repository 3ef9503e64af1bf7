/* Remembers a row for each input of a batch. */
#ifndef REPORT_BATCH_H
#define REPORT_BATCH_H

#include "base/text.h"
#include "report/report.h"

bool batch_add(struct batch *batch, const struct result *result);
/* "3 captures: 2 clean, 1 findings" */
struct line batch_totals(const struct batch *batch);
void batch_free(struct batch *batch);

#endif
