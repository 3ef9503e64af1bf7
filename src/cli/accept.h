/* --write-accept: gathers the findings of a run, and adds acceptances for them to a policy file. */
#ifndef CLI_ACCEPT_H
#define CLI_ACCEPT_H

#include "base/result.h"
#include "base/table.h"
#include "policy/policy.h"
#include "policy/policy_text.h"

/* Zeroed, it ignores results and writes nothing. */
struct accept_file {
	const char *path;
	const char *reason; /* quoted */
	struct policy_text text;
	struct policy policy; /* what the file says so far */
	struct digest salt;
	struct matcher matcher;
	struct table seen;      /* each finding's kind and digest */
	struct strings entries; /* the new ones */
	kind_set unnamed;       /* the kinds of findings that no acceptance can name */
	bool left_to_scrub;     /* a checked capture has findings that a scrub removes */
	bool has_values;        /* an entry shows one */
	bool failed;
	struct error failure;
};

/* Refuses a file that exists and is no policy. `file` needs accept_free either way. */
bool accept_start(struct accept_file *file, const char *path, const char *reason,
		  struct error *err);
/* A failure is kept for accept_finish. */
void accept_add(struct accept_file *file, const struct result *result);
/* Writes the file, and says on stderr what it accepts and what it cannot. */
bool accept_finish(struct accept_file *file, struct error *err);
void accept_free(struct accept_file *file);

#endif
