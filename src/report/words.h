/* How all formats name things. A struct line from here is escaped already. */
#ifndef REPORT_WORDS_H
#define REPORT_WORDS_H

#include "base/text.h"
#include "report/report.h"

struct class_words {
	const char *key;   /* in JSON */
	const char *label; /* for people */
};

extern const struct class_words class_table[CLASS_COUNT];

/* The buffers that records name. */
struct amount named_buffers(const struct contents *contents);
/* The named buffers, and the blobs that no record names. */
struct amount all_buffers(const struct contents *contents);
/* Whether those buffers hold nothing but zeros, pointers and a few bytes of data. */
bool holds_only_chosen_data(const struct contents *contents);
/* "format version 5" or "format versions 4 to 12", after `before`; empty if there is none. */
struct line versions_words(const char *before, struct version_range versions);
/* "1 of 2 processes, 31 of 68 records, 32 code files with 42 images, format version 5" */
struct line contents_words(const struct result *result);
const char *doubt_words(enum doubt doubt);
/* "debug-info, build-id" */
struct line kind_names(kind_set kinds);
/* The kinds that have a finding with this action. */
kind_set kinds_with(const struct result *result, enum action action);

/* "file, entry, section at 0x40, 12 bytes" */
struct line finding_place(const struct located_finding *at);
/* The name of the action, or "found" for an edit that has not been made. */
const char *finding_state(const struct result *result, enum action action);
/* Whether a finding with this action keeps the input from passing. */
bool finding_is_open(const struct result *result, enum action action);
/* The acceptance that fits the finding, even a lapsed one; else NULL. */
const struct stated_acceptance *finding_acceptance(const struct stated_policy *policy,
						   const struct finding *finding);

/* False for a package or a host program, so that no advice on them speaks of a scrub. */
bool can_be_scrubbed(const struct result *result);
/* Whether result_contents() is what a receiver would get, and not more. */
bool all_of_it_stays(const struct result *result);
/* Whether the input is a map that a search came across. */
bool is_private_map(const struct result *result);
/* `pattern 2`, `pattern 2 (code name)` or `pattern 2 (code name): fal.on`. Numbers start at 1. */
struct line pattern_words(const struct stated_patterns *set, size_t number);
/* Steps through the warnings about patterns and acceptances. *at starts at 0. */
bool policy_next_warning(const struct stated_policy *policy, size_t *at, struct line *warning_ret);

#endif
