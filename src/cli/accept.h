/* --write-accept: gathers the findings of a run, and adds acceptances for them to a policy file. */
#ifndef CLI_ACCEPT_H
#define CLI_ACCEPT_H

#include "base/table.h"
#include "policy/policy.h"
#include "policy/policy_text.h"
#include "result/result.h"

/* An acceptance that a finding calls for, and how it will recognise that finding. */
struct wanted_acceptance {
	enum kind kind;
	enum acceptance_form form;
	bool goes_by_string;  /* by the string around a pattern's hit, and not by the hit */
	struct digest digest; /* of the value, or the fingerprint */
	uint32_t value_len;
	const char *value; /* for a pattern */
};

/* Zeroed, it ignores results and writes nothing. */
struct accept_file {
	const char *path;
	const char *reason; /* as a JSON string */
	struct policy_text text;
	struct policy policy; /* what the file says so far */
	struct digest salt;
	struct matcher matcher;
	struct table seen; /* each finding's kind and digest */
	VEC(struct wanted_acceptance) wanted;
	struct strings additions; /* the JSON of those that the file lacks */
	kind_set unnamed;         /* the kinds of findings that no acceptance can name */
	bool left_to_scrub;       /* a checked capture has findings that a scrub removes */
	bool has_values;          /* an addition shows a found value, so the file must be private */
	struct arena texts;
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
