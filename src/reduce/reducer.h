/* What the steps of one reduction share. Private to this folder. */
#ifndef REDUCE_REDUCER_H
#define REDUCE_REDUCER_H

#include "reduce/fault.h"
#include "reduce/history.h"
#include "reduce/reduce.h"
#include "reduce/workspace.h"

#define DEFAULT_REPLAYER_NAME "hrr-playback"
#define DEFAULT_REPLAYER DEFAULT_REPLAYER_NAME " --sync-after-launch --trace-kernels"

struct reducer {
	const struct reduce_request *request;
	struct reduce_outcome *outcome;
	struct workspace space;
	struct history history;

	/* Of the process that shows the fault: */
	size_t process;
	uint64_t pid; /* UINT64_MAX if the input has no other */
	struct candidate whole;
	struct outline outline;
	struct fault fault;

	VEC(struct candidate) accepted; /* each is smaller than the one before */
	struct draft best;              /* of the last of those, and at first of `whole` */
	bool is_unchecked;              /* the policy's own removals meet an unknown layout */

	size_t misses;     /* new candidates in a row without the fault */
	size_t sound_runs; /* in the journal before those */

	const char *stage;        /* for the progress */
	double timeout, deadline; /* the latter by seconds_now, or 0 */
	bool is_out_of_time;
	struct error refusal; /* why the engine made no draft of the last change; ST_OK if it did */
	struct error *err;
};

static inline const struct candidate *best_of(const struct reducer *r)
{
	return r->accepted.len ? &r->accepted.at[r->accepted.len - 1] : &r->whole;
}

/* Whether the user's policy leaves the kind to the search. */
static inline bool may_remove(const struct reducer *r, enum kind kind)
{
	return !(r->request->policy->rules.keep & KIND_BIT(kind));
}

/* replay.c. All that fails below leaves its error in r->err. */
PRINTF_LIKE(2) void tell(const struct reducer *r, const char *format, ...);
const char *command_of(const struct reduce_request *request);
/* Runs the command on a draft. With a `key`, the journal answers if it can, and else takes note.
 * *is_new_ret says whether it ran. */
bool replay(struct reducer *r, struct draft draft, const struct digest *key,
	    struct sighting *sighting_ret, bool *is_new_ret);
/* Only the first sort of run goes through the journal. */
enum occasion { OF_CANDIDATE, OF_BEST_AGAIN, OF_RESULT };
/* Whether one of so many tries shows the fault. */
bool shows_fault(struct reducer *r, struct draft draft, const struct candidate *candidate,
		 enum occasion occasion, bool *shows_ret);

/* learn.c. Finds the process and its fault, and leaves its copy in r->best. */
bool learn_fault(struct reducer *r, const struct capture *input);
/* For a run of the original or of the result. */
double first_timeout(const struct reduce_request *request);

/* trial.c. The first accepts what the user's policy leaves, and fails unless it shows the fault. */
bool try_policy(struct reducer *r);
/* Accepts the best candidate with this change, if that shows the fault. */
bool try_change(struct reducer *r, const struct change *change, bool *shows_ret);

/* fewer_events.c */
bool cut_behind_fault(struct reducer *r);
/* *may_choose_ret is false if the rest of these cannot be tried. */
bool drop_queries(struct reducer *r, bool *may_choose_ret);
bool drop_events(struct reducer *r);

/* less_data.c */
bool withhold_all_buffers(struct reducer *r);
/* `kind` is that of buffers or of arguments. */
bool withhold_in_pieces(struct reducer *r, enum kind kind);

/* finish.c. Publishes the last accepted candidate that shows the fault as it would be sent, unless
 * the run's verdict does not pass. */
bool finish(struct reducer *r, struct job_run *run);

#endif
