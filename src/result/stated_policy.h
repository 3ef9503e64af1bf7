/* The effective policy, as a report may state it. Whatever needs --show-values is left out. */
#ifndef RESULT_STATED_POLICY_H
#define RESULT_STATED_POLICY_H

#include "findings/finding.h"

struct stated_pattern {
	const char *name, *text, *doubt; /* each may be NULL */
	bool redact;
};

/* A pattern's number is its place here, from 1. */
struct stated_patterns {
	struct stated_pattern *at;
	size_t len, cap;
};

struct stated_acceptance {
	enum kind kind;
	const char *place, *reason;
	const char *fingerprint, *value, *expires; /* each may be NULL */
	bool goes_by_string, lapsed;
	size_t switches_off; /* the number of a pattern whose every hit it accepts, or 0 */
	bool used;           /* known only at the end of the run */
};

/* Valid when zeroed. */
struct stated_policy {
	struct strings files;
	kind_set keep, remove, accept;
	struct stated_patterns patterns, renames;
	VEC(struct stated_acceptance) acceptances; /* indexed by finding.acceptance - 1 */
	const char *buffers;                       /* the mode's name */
	uint64_t keep_buffers_below;
	const uint64_t *processes;
	size_t process_count;
	bool crashed, has_until, has_max_data, has_map, shows_values;
	uint64_t until, max_data;
	const char *only_events; /* as in "3,17,100-104"; may be NULL */
	struct strings keep_data;

	/* The options that a suggested command repeats, quoted for a shell, each after a space. */
	const char *options;
	const char *options_without_folders; /* the same, with only the last name of each path */
	struct strings folders;              /* of all paths given, each with a slash at its end */
	bool options_hide_patterns;          /* `options` has a shell variable for each pattern */
	struct arena text;
};

#endif
