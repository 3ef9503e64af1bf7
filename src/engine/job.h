/* One input, and what is to be done with it. */
#ifndef ENGINE_JOB_H
#define ENGINE_JOB_H

#include "base/activity.h"
#include "capture/signing.h"
#include "policy/policy.h"
#include "store/sink.h"

struct resources {
	unsigned threads;
	uint64_t memory;       /* for code files being worked on */
	struct budget *budget; /* if set, it holds the code files of several jobs instead */
};

enum purpose {
	PURPOSE_CHECK,
	PURPOSE_DRY_RUN,
	PURPOSE_SCRUB,
};

struct index;

struct job {
	const struct policy *policy;
	struct resources resources;
	enum purpose purpose;
	const char *input;
	struct destination to;
	bool assume_stopped;
	bool among_others; /* the input is worth a report only if it holds a capture or GPU code */
	bool digest;       /* of what is read and written */
	bool prepares_map; /* a dry run adds to `map` what a scrub would, but does not write it */
	/* Each of these may be NULL: */
	struct map_file *map;      /* shared by jobs that run one after another */
	struct activity *activity; /* its progress, and what tells it to stop */
	const struct signing_key *key;
	const struct trusted_key *trusted;
	struct code_memo *memo;
	const struct table *plain_blobs; /* as in struct process; only for a scratch folder */
	/* Called on what the verdict is about: the staged result if there is one, else the input.
	 * If a result is made again, so is the call. */
	bool (*observe)(void *observer, const struct index *index, struct error *err);
	void *observer;
};

static inline bool job_edits(const struct job *job)
{
	return job->purpose == PURPOSE_DRY_RUN || job->purpose == PURPOSE_SCRUB;
}

static inline bool job_is_in_place(const struct job *job)
{
	return job_edits(job) && !job->to.path;
}

/* Why no job may run under this policy, since it would lose data; or NULL. */
const char *job_refusal(const struct policy *policy, bool in_place);

#endif
