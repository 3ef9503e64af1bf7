/* Findings grouped by kind and action, so that thousands of them fit on a screen. */
#ifndef REPORT_GROUPS_H
#define REPORT_GROUPS_H

#include "report/words.h"

#define GROUPS_MOST ((size_t)KIND_COUNT * ACTION_COUNT)
#define CAUSES_PER_GROUP 6
#define EXAMPLES_PER_CAUSE 2

struct group {
	enum kind kind;
	enum action action;
	const char *heading; /* neighbours may share one */
	struct sum sum;
};

struct groups {
	struct group at[GROUPS_MOST];
	size_t len;
};

/* Obstacles come last, where the eye is when the output ends. */
struct groups groups_of(const struct result *result);
/* Whether its heading is another than that of the group before. */
bool group_starts_heading(const struct groups *groups, size_t index);
/* "29.5 KiB overwritten" */
struct line group_size_words(const struct result *result, const struct group *group);
bool group_next_finding(const struct result *result, const struct group *group,
			struct result_cursor *cursor, struct located_finding *located_ret);

/* A few of each cause, so that a common one cannot hide a rare one. */
struct examples {
	struct located_finding at[CAUSES_PER_GROUP * EXAMPLES_PER_CAUSE];
	size_t len;
	uint64_t others; /* findings of the group that these do not stand for */
	bool removable;  /* --remove would edit some finding of the group */
	bool has_fatal;  /* no policy accepts some finding of the group */
};

struct examples examples_of(const struct result *result, const struct group *group);

#endif
