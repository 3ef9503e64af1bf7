/* Findings grouped by kind and action, so that thousands of them fit on a screen. */
#ifndef REPORT_GROUPS_H
#define REPORT_GROUPS_H

#include "report/words.h"

#define GROUPS_MOST ((size_t)KIND_COUNT * ACTION_COUNT)
#define CAUSES_PER_GROUP 6
#define EXAMPLES_PER_CAUSE 2

struct finding_group {
	enum kind kind;
	enum action action;
	const char *heading; /* neighbouring groups may have the same */
	struct sum sum;
};

struct groups {
	struct finding_group at[GROUPS_MOST];
	size_t len;
};

/* Obstacles come last, where the eye is when the output ends. */
struct groups groups_of(const struct result *result);
/* Whether the group at `index` has another heading than the group before it. */
bool group_starts_heading(const struct groups *groups, size_t index);
/* "29.5 KiB overwritten" */
struct line group_size_words(const struct result *result, const struct finding_group *group);
bool group_next_finding(const struct result *result, const struct finding_group *group,
			struct result_cursor *cursor, struct located_finding *located_ret);

/* A few findings of each cause, so that a common cause cannot hide a rare one. */
struct examples {
	struct located_finding at[CAUSES_PER_GROUP * EXAMPLES_PER_CAUSE];
	size_t len;
	uint64_t others;      /* findings of the group that these do not stand for */
	bool are_all_covered; /* each finding of the group goes with what holds it */
	bool removable;       /* --remove would edit some finding of the group */
	bool has_fatal;       /* no policy accepts some finding of the group */
};

struct examples examples_of(const struct result *result, const struct finding_group *group);
/* Whether no earlier example has the cause of this one. */
bool example_starts_cause(const struct examples *examples, size_t index);

#endif
