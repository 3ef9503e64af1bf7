/* What the user asked for: the same for scrub, check and compare. */
#ifndef POLICY_POLICY_H
#define POLICY_POLICY_H

#include "findings/fault_kind.h"
#include "policy/acceptance.h"
#include "policy/kept_data.h"
#include "policy/rules.h"

enum buffer_mode {
	BUFFERS_AUTO, /* read only if there are patterns */
	BUFFERS_SKIP,
	BUFFERS_SCAN,
};

/* The name of each mode, then NULL. */
extern const char *const buffer_mode_words[];

/* The part of a capture that is wanted. Zeroed, it is all of it. */
struct cut {
	VEC(uint64_t) processes; /* their pids */
	bool crashed;            /* also those that did not finish */
	bool has_until;
	uint64_t until;       /* the last sequence number to keep */
	struct ranges events; /* of --only-events, joined; empty for all */
};

static inline bool cut_chooses_processes(const struct cut *cut)
{
	return cut->processes.len || cut->crashed;
}

void cut_free(struct cut *cut);

struct policy {
	struct rules rules;
	struct acceptances acceptances;
	enum buffer_mode buffers;
	uint64_t keep_buffers_below; /* inputs shorter than this are not withheld */
	struct kept_data kept_data;
	bool has_max_data;
	uint64_t max_data; /* how many bytes that are not zeros `kept_data` may come to */
	struct cut cut;
	struct expected_fault fault; /* for the receiver's note, with the input's number */
	struct patterns renames;
	const char *map_path; /* may be NULL */
	struct arena text;
};

struct policy policy_default(void);
/* Lays a policy file over what the policy says so far. */
bool policy_load(struct policy *policy, const char *path, struct error *err);
/* The same for the file's text, which policy_text_validate has passed. */
bool policy_parse(struct policy *policy, const char *path, struct span json, struct error *err);
/* For `check` under --max-data, which takes its input for a result. The events that the policy
 * names are those of the original, so only the amount of data is judged. */
void policy_forget_events(struct policy *policy);
void policy_free(struct policy *policy);

#endif
