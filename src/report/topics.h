/* The sentences of a summary, topic by topic. The text report and the page share them. */
#ifndef REPORT_TOPICS_H
#define REPORT_TOPICS_H

#include "report/groups.h"

/* Takes the sentences of one topic, and writes them in one format. */
struct paragraph {
	struct report *report;
	void (*put)(struct paragraph *, const char *sentence); /* gets it escaped */
	void *context;                                         /* for `put` */
	const char *heading;
	const char *command;        /* a shell command to print after the sentence, or NULL */
	size_t sentences, commands; /* so far */
};

PRINTF_LIKE(2) void say(struct paragraph *to, const char *format, ...);

/* A topic may have nothing to say. */
typedef void topic(struct paragraph *to, const struct result *result);

topic topic_fault, topic_fault_warnings, topic_receiver, topic_given_up, topic_stays,
	topic_stays_needlessly, topic_signature_faults, topic_warnings, topic_notes, topic_next;
/* Why it does not pass. No sentence names a place or a count, so that a batch can be grouped by
 * them. */
topic topic_causes;
/* The policy's clauses. Unless `in_full`, a long list of patterns is only counted. */
void topic_policy(struct paragraph *to, bool in_full);
/* Whether topic_policy leaves anything out unless `in_full`. */
bool policy_is_abridged(const struct stated_policy *policy);
/* What there is to say of one finding, beside its place. */
void topic_finding(struct paragraph *to, const struct located_finding *at);
void topic_passed_over(struct paragraph *to, const struct passed_over *passed);

/* "scrubbed and clean" */
const char *verdict_words(const struct result *result);
/* What follows verdict_words: " of paths, ...". Empty unless the result passes. */
struct line verdict_scope(const struct stated_policy *policy, const struct result *result);
/* "4.0 KiB of buffers (any weights and prompts), GPU code, kernel arguments and names" */
struct line still_inside(const struct result *result);
/* "8 bytes of one buffer"; empty if its buffers hold no data. */
struct line buffers_left(const struct contents *contents);
/* The options that would remove or accept the obstacles of one kind. */
struct line options_to_pass(const struct stated_policy *policy, const struct result *result,
			    enum kind kind, const struct examples *examples);

#endif
