/* The writers of each format. A writer that cannot write a part sets report->broken, and goes
 * on. */
#ifndef REPORT_FORMATS_H
#define REPORT_FORMATS_H

#include "base/text.h"
#include "report/report.h"

/* For long loops: false, and the report is broken, once a signal has asked to stop. */
bool report_goes_on(struct report *report);

void batch_add(struct report *report, const struct result *result);
void batch_free(struct batch *batch);
/* "3 captures: 2 clean, 1 with findings" */
struct line batch_totals(const struct batch *batch);

void text_result(struct report *report, const struct result *result);
void text_batch(struct report *report);
void text_end(struct report *report, const struct ending *ending);
void text_verdict(const struct report *report, enum verdict verdict, const char *words);
/* "INPUT -> OUTPUT: words", with no line end. */
void text_heading(const struct report *report, const struct result *result, const char *words);
/* The whole policy as one paragraph that starts with `label`. */
void text_policy(struct report *report, const char *label);
void text_findings(struct report *report, const struct result *result);
void text_comparison(struct report *report, const struct result *result);
void text_events(struct report *report, const struct listing *listing);
void text_listing(struct report *report, const struct result *result);

void json_begin(struct report *report);
void json_result(struct report *report, const struct result *result);
void json_end(struct report *report, const struct ending *ending);
/* These add members to the result's object, each after a comma. */
void json_inspection(struct report *report, const struct result *result);
void json_tally(struct report *report, const struct result *result);
void json_comparison(struct report *report, const struct result *result);
void json_events(struct report *report, const struct listing *listing);
void json_listing(struct report *report, const struct result *result);

void sarif_begin(struct report *report);
void sarif_result(struct report *report, const struct result *result);
void sarif_end(struct report *report, const struct ending *ending);

void html_begin(struct report *report);
void html_result(struct report *report, const struct result *result);
void html_end(struct report *report, const struct ending *ending);

#endif
