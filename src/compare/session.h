/* What the parts of one comparison share. Private to this folder. */
#ifndef COMPARE_SESSION_H
#define COMPARE_SESSION_H

#include "compare/compare.h"
#include "compare/rules.h"

#define NO_COUNTERPART SIZE_MAX
#define LEFT_OUT (SIZE_MAX - 1)

struct session {
	const struct plan *old, *new;
	size_t *counterpart; /* for each old file: a new one, or one of the two above */
	struct referee referee;
	struct comparison_result *result;
	struct error *err;
};

/* Turns the ST_CORRUPT error at hand into a difference; any other error stays one. */
bool note_difference(struct session *s, const struct plan *side, size_t file);
/* Whether the policy lets an old file be missing because it is unreadable. */
bool may_be_left_out(const struct session *s, size_t old_file);

/* Also learns the counterpart of every file that a record names. */
bool compare_events(struct session *s, size_t process);
bool compare_manifests(struct session *s, size_t old_file, size_t new_file);

#endif
