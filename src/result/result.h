/* What became of one input: all that a report sees. Whatever needs --show-values is left out
 * already, so a report may print any string in here. */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include "findings/finding.h"
#include "result/tally.h"
#include "result/verdict.h"
#include "result/version_range.h"

enum result_mode { MODE_CHECK, MODE_DRY_RUN, MODE_SCRUB };

enum input_form {
	INPUT_CAPTURE,
	INPUT_CODE_FILE, /* GPU code, or a host library with some */
	INPUT_PACKAGE,   /* an archive of code files, such as a wheel */
	INPUT_UNOPENED,  /* it may hold a capture or code, and could not be opened */
};

struct result_process {
	const char *name; /* its folder, or "." for the root */
	unsigned events_version;
	uint64_t records, missing_files;
	bool complete;               /* its log ends with a trailer */
	bool empty_log;              /* it was killed before it wrote anything */
	bool lacks_contents;         /* it looks like a metadata-only capture */
	bool goes;                   /* --process does not name it */
	bool cut_extended;           /* --until fell inside a stream capture */
	uint64_t last_event;         /* where the cut is, if it was extended */
	const char *signature_fault; /* why --trusted-key does not verify it; else NULL */
};

/* Files with neither code nor findings need not be listed. */
struct result_file {
	const char *name; /* its path in the input; if hidden, a description in brackets */
	const struct result_process *process; /* may be NULL */
	uint64_t size;
	const struct findings *code; /* NULL unless it is code; equal files may share one */
	/* The file's other findings and choices: the survey's, and the plan's. Each may be NULL. */
	const struct findings *found, *consequences;
	bool is_blob;
};

/* The digest of an input or a result, in a form that `sha256sum` can confirm. */
struct content_digest {
	bool known;
	bool of_folder;
	uint64_t size;
	char sha256[65];
};

enum signature_state {
	SIGNATURE_NONE,
	SIGNATURE_DROPPED,  /* the input's signature no longer holds, and is left out */
	SIGNATURE_MADE,     /* with --sign-key */
	SIGNATURE_VERIFIED, /* with --trusted-key, in every process */
	SIGNATURE_FAILED,   /* the processes say why */
};

/* Valid when zeroed. It points into the survey and the plan, which must outlive it. */
struct result {
	const char *input, *output; /* `output` may be NULL */
	enum verdict verdict;
	const char *error; /* with VERDICT_ERROR, and then all below is zero */

	enum result_mode mode;
	enum input_form form;
	bool written;
	bool skipped;      /* an earlier run wrote the output, and this is a check of that */
	bool names_owners; /* the container's headers carry owners or time stamps */

	struct tally tally;
	VEC(struct result_process) processes;
	VEC(struct result_file) files;
	uint64_t unknown_key_count;  /* in manifests */
	struct strings unknown_keys; /* these two only under --show-values */
	struct strings folders;

	struct content_digest input_digest, output_digest;
	enum signature_state signature;
	uint64_t signed_files; /* whose digests were verified */

	/* The lists of the HTML page, only under --show-values. They describe the scrubbed capture
	 * if there is one, and else the input. */
	const struct listing *inventories;

	/* The text of hrrscrub.txt in the result if there is one, else in the input; or NULL. */
	const char *note;
	const struct reduction *reduction; /* if `reduce` has written it */

	/* `list` and `compare` set one of these, and none of the fields from `mode` to
	 * `reduction`. */
	const struct listing *listing;
	const struct comparison_result *comparison;
	struct arena text;
};

/* Fills tally.findings, choices, code_files and images from the files. */
void result_sum_findings(struct result *result);
void result_free(struct result *result);

/* Whether the edits that the findings call for are, or in a dry run would be, made. */
static inline bool result_has_after(const struct result *result)
{
	return result->mode != MODE_CHECK && verdict_passes(result->verdict);
}

/* Whether those edits really are made. */
static inline bool result_is_edited(const struct result *result)
{
	return result->mode == MODE_SCRUB && verdict_passes(result->verdict);
}

/* What the result holds if there is one, and else what the input does. */
static inline const struct contents *result_contents(const struct result *result)
{
	return result_has_after(result) ? &result->tally.after : &result->tally.before;
}

/* A finding, or a choice in the form of one, with what it takes to describe it. */
struct located_finding {
	struct finding finding;
	bool is_choice;
	const struct result_file *file;
	const struct image *image; /* may be NULL */
};

/* Valid when zeroed, before the first finding. */
struct result_cursor {
	size_t file, next;
};

/* These step through the files. The first yields findings and choices, the second only findings. */
bool result_next_entry(const struct result *result, struct result_cursor *cursor,
		       struct located_finding *located_ret);
bool result_next_finding(const struct result *result, struct result_cursor *cursor,
			 struct located_finding *located_ret);
/* Sums up what `next` yields, which is result_next_entry or result_next_finding. */
void result_sum(const struct result *result, __typeof__(result_next_entry) *next,
		struct sum sums_ret[KIND_COUNT][ACTION_COUNT]);
bool result_has_choices(const struct result *result);

#endif
