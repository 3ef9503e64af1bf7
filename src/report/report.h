/* Reports, written input by input so that a batch needs no more memory than one of them. Only a
 * page is held whole, as the browser will hold it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/table.h"
#include "result/result.h"
#include "result/stated_policy.h"

#include <stdio.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF, FORMAT_HTML };

struct batch_row {
	const char *input, *detail;
	VEC(size_t) causes;           /* their numbers in the batch */
	struct content_digest digest; /* of what would be sent */
	enum verdict verdict;
};

/* What a report remembers of a batch, for the table at its end. */
struct batch {
	VEC(struct batch_row) rows;
	struct table causes; /* the sentences of topic_causes */
	struct contents staying;
	bool has_contents; /* an input was read */
	bool has_others;   /* inputs that are no captures */
	struct arena text;
};

struct held_markup {
	FILE *out;
	char *text;
	size_t len;
};

struct report {
	enum format format;
	FILE *out;
	const char *command;
	const struct stated_policy *policy;
	bool on_screen; /* the reader sees standard error too, so errors are not repeated */
	bool verbose, quiet, color, is_batch;

	bool broken; /* something could not be written */
	size_t results;
	struct batch batch;
	struct sarif *sarif;
	struct held_markup
		held[2]; /* a batch's page has first the inputs that fail, then the rest */
};

/* The files that a search with -r did not take as inputs. */
struct passed_over {
	struct strings code; /* libraries, code files and packages, which `scrub -r` leaves */
	uint64_t other_count;
	struct strings others; /* only under --verbose */
};

struct ending {
	enum verdict verdict;
	const char *error; /* one that belongs to no input; may be NULL */
	struct passed_over passed_over;
};

void report_begin(struct report *report);
void report_result(struct report *report, const struct result *result);
/* Also frees the report. False, with errno set, if any part could not be written. */
bool report_end(struct report *report, const struct ending *ending);

#endif
