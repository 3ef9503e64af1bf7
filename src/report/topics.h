/* The sentences of a summary, topic by topic. The text report and the page share them. */
#ifndef REPORT_TOPICS_H
#define REPORT_TOPICS_H

#include "report/groups.h"

/* How a format sets the sentences of one topic. */
struct paragraph {
	struct report *report;
	void (*put)(struct paragraph *, const char *sentence); /* it is escaped for a terminal */
	void *context;                                         /* for `put` */
	const char *heading;
	const char *command;        /* one to copy, which ends the sentence at hand; mostly NULL */
	size_t sentences, commands; /* so far */
};

PRINTF_LIKE(2) void say(struct paragraph *to, const char *format, ...);

/* A topic may have nothing to say. */
typedef void topic(struct paragraph *to, const struct result *result);

topic topic_given_up, topic_stays, topic_stays_needlessly, topic_signature_faults, topic_warnings,
	topic_notes, topic_next;
/* The policy's clauses. Unless `in_full`, a long list of patterns is only counted. */
void topic_policy(struct paragraph *to, bool in_full);
/* Whether that leaves anything out. */
bool policy_is_abridged(const struct stated_policy *policy);
/* What there is to say of one finding, beside its place. */
void topic_finding(struct paragraph *to, const struct located_finding *at);
void topic_passed_over(struct paragraph *to, const struct passed_over *passed);

/* "scrubbed and clean" */
const char *verdict_words(const struct result *result);
/* What goes on from those words: " of paths, ...". Empty unless it passes. */
struct line verdict_scope(const struct stated_policy *policy, const struct result *result);
/* "4.0 KiB of buffers (weights, prompts), GPU code, kernel names and arguments" */
struct line still_inside(const struct result *result);
/* The options that settle the blocking findings of one kind. */
struct line way_on(const struct stated_policy *policy, const struct result *result, enum kind kind,
		   const struct examples *examples);

#endif
