/* The private folder beside the output. It holds the journal, and the drafts: candidates as process
 * folders that a replayer can run. */
#ifndef REDUCE_WORKSPACE_H
#define REDUCE_WORKSPACE_H

#include "engine/engine.h"

struct workspace {
	const struct job *job;   /* the user's */
	const char *path, *name; /* its own absolute path, and the last name in the output's */
	int parent;
	struct workdir work;
	uint64_t drafts; /* so far */
	struct arena text;
	/* What is known of the files that drafts share: */
	struct code_memo *memo;
	struct table plain_blobs;
};

#define WORKSPACE_EMPTY ((struct workspace){ .parent = -1, .work = WORKDIR_EMPTY })

/* Valid when zeroed, and then there is none. Each has a new path, so that no other node sees a
 * cached file of an earlier one. */
struct draft {
	const char *holder, *path; /* a folder of its own in the workspace, and what lies in that */
};

/* Takes the lock, and removes the drafts of a killed run. */
bool workspace_open(struct workspace *space, const struct job *job, struct error *err);
/* Removes the drafts, and all else unless `keeps_journal`. */
void workspace_close(struct workspace *space, bool keeps_journal);

/* Only gives it a path that ends in `name`. */
bool draft_start(struct workspace *space, const char *name, struct draft *draft_ret,
		 struct error *err);
/* The bytes of one process, as they are. It shares no file with the capture. */
bool draft_copy(struct workspace *space, const struct capture *capture, size_t process,
		struct draft *draft_ret, struct error *err);
/* A scrub of another draft, whatever it finds. `run_ret` needs job_run_free either way. */
bool draft_derive(struct workspace *space, struct draft base, const struct policy *policy,
		  struct job_run *run_ret, struct draft *draft_ret, struct error *err);
/* It also finds the one process that has a log. `capture_ret` needs capture_close either way. */
bool draft_open(const struct workspace *space, struct draft draft, struct capture *capture_ret,
		size_t *process_ret, struct error *err);
/* Makes it the output. */
bool draft_publish(struct workspace *space, struct draft draft, struct error *err);
void draft_remove(struct draft *draft);

#endif
