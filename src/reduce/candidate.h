/* A candidate is what a policy leaves of one process. Its events have the numbers of the input. */
#ifndef REDUCE_CANDIDATE_H
#define REDUCE_CANDIDATE_H

#include "engine/log_cut.h"

#define KINDS_OF_DATA (KIND_BIT(KIND_BUFFER) | KIND_BIT(KIND_ARGUMENT))
#define KINDS_OF_CHOICE (KINDS_OF_DATA | KIND_BIT(KIND_TIMING) | KIND_BIT(KIND_UNUSED))

/* Valid when zeroed. */
struct candidate {
	struct counted_numbers events;
	bool is_renumbered; /* its own log counts those from 0 */
	kind_set removed;   /* among KINDS_OF_CHOICE */
	struct kept_data data;
	uint64_t keep_below;
};

/* From one candidate to a smaller one. Zeroed, it changes nothing. */
struct change {
	bool has_until;
	uint64_t until;
	const struct ranges *events;   /* to keep with what they rely on; may be NULL */
	const struct ranges *unwanted; /* events that must go, or it is not worth a run; likewise */
	kind_set removes;
	/* Unless it is NULL, these two take the place of the candidate's. */
	const struct kept_data *data;
	uint64_t keep_below;
};

/* The whole log. */
bool candidate_of_log(const struct events *events, struct candidate *whole_ret, struct error *err);
/* What `change` has made of `base`, where the engine has cut base's log by `cut`. */
bool candidate_derive(const struct candidate *base, const struct change *change,
		      const struct log_cut *cut, struct candidate *next_ret, struct error *err);
void candidate_free(struct candidate *candidate);

/* Equal for candidates that hold the same. */
struct digest candidate_digest(const struct candidate *candidate);
uint64_t candidate_last_event(const struct candidate *candidate);
/* From the input's number of one of its events to its own, and back. The latter gives NO_EVENT if
 * it has no such event. */
uint64_t candidate_own_number(const struct candidate *candidate, uint64_t event);
uint64_t candidate_input_number(const struct candidate *candidate, uint64_t own_number);

/* Gives `policy` the choices that carry out `change` on the files of `base`. It then owns its cut
 * and its kept data, which must start empty. */
bool change_to_policy(const struct candidate *base, const struct change *change,
		      struct policy *policy, struct error *err);
/* Gives the user's policy the choices that make the candidate from the input, whose log is
 * `whole`. */
bool candidate_to_policy(const struct candidate *candidate, const struct candidate *whole,
			 struct policy *policy, struct error *err);

#endif
