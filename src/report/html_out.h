/* The pieces that the page is made of. */
#ifndef REPORT_HTML_OUT_H
#define REPORT_HTML_OUT_H

#include "report/topics.h"

/* Writes `markup`, with the next argument as plain text in the place of each %s. It knows no
 * other conversion, so nothing from a capture can become markup. */
PRINTF_LIKE(2) void html_put(const struct report *report, const char *markup, ...);

/* A paragraph that writes each sentence as a list item, under `heading` unless that is NULL. */
struct paragraph html_list_begin(struct report *report, const char *heading);
void html_list_end(const struct paragraph *list);
void html_topic(struct report *report, const struct result *result, topic *words,
		const char *heading);

extern const char html_style[], html_script[];

/* What stands at the top of each printed sheet of an article. `digest` may be NULL. */
void html_running_head(const struct report *report, const char *name,
		       const struct content_digest *digest);
/* Lines to fill in by hand, which only paper shows. */
void html_approval(const struct report *report);
void html_foot(struct report *report);
void html_article(struct report *report, const struct result *result);
void html_policy(struct report *report, const char *heading);
void html_answers(struct report *report, const struct result *result);
void html_chart(struct report *report, const struct result *result);
void html_findings(struct report *report, const struct result *result);
void html_inventories(struct report *report, const struct result *result);

#endif
