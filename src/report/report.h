/* Reports, written capture by capture so that a batch needs no more memory than one of them. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/comparison.h"
#include "list/inventory.h"

#include <stdio.h>

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF, FORMAT_HTML };

/* What became of one input. */
struct outcome {
	const char *input, *output; /* `output` may be NULL */
	enum verdict verdict;
	const char *error;       /* with VERDICT_ERROR */
	const struct plan *plan; /* otherwise */
	bool skipped; /* its output was finished by an earlier run, and `plan` checks that */
	const struct inventory *inventory;
	const struct comparison_result *comparison;
};

struct batch_row {
	const char *input, *detail;
	enum verdict verdict;
};

struct report {
	enum format format;
	FILE *out;
	const char *command;
	const struct policy *policy;
	bool verbose, quiet, color, batch;

	bool broken; /* something could not be written */
	size_t outcomes;
	VEC(struct batch_row) rows;
	uint64_t name_bytes, argument_bytes, buffer_bytes; /* that stay, over the whole batch */
	struct sarif *sarif;
	struct arena text;
};

struct ending {
	enum verdict verdict;
	const char *error; /* one that belongs to no input; may be NULL */
};

void report_begin(struct report *report);
void report_outcome(struct report *report, const struct outcome *outcome);
/* Also frees it. False, with errno set, if any part could not be written. */
bool report_end(struct report *report, struct ending ending);

/* For the formats: */
void text_outcome(struct report *report, const struct outcome *outcome);
void text_findings(struct report *report, const struct plan *plan);
void text_inventory(struct report *report, const struct outcome *outcome);
void text_verdict(const struct report *r, enum verdict verdict, const char *words);
void text_add_row(struct report *r, const struct outcome *o);
void text_end(struct report *report, struct ending ending);
void json_begin(struct report *report);
void json_outcome(struct report *report, const struct outcome *outcome);
void json_end(struct report *report, struct ending ending);
void sarif_outcome(struct report *report, const struct outcome *outcome);
void sarif_end(struct report *report, struct ending ending);

#endif
