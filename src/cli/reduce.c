#include "reduce/reduce.h"

#include "cli/batch_job.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/signals.h"
#include "cli/state_policy.h"

static void show_progress(const struct run *run)
{
	run_show_progress(run, activity_current(), run->options->operands.at[0], 1, 1);
}

/* Runs take minutes, so each gets a line of its own, in a batch job's log too. */
static void print_progress(void *context, const char *progress)
{
	const struct run *run = context;

	progress_stop();
	if (!run->options->given[OPT_QUIET])
		fprintf(stderr, "%s\n", escaped(progress).text);
	show_progress(run);
}

static bool wants_best(void *context)
{
	(void)context;
	return signals_forget_interrupt();
}

/* The reports state the policy that the search has found. */
static bool restate_policy(struct run *run, struct error *err)
{
	stated_policy_free(&run->policy);
	return policy_state(run->options, &run->policy, err);
}

bool command_reduce(struct run *run, struct error *err)
{
	struct options *o = run->options;
	const char *policy_path = o->given[OPT_WRITE_POLICY];
	struct side_file policy_file = { 0 };
	struct batch_job done = BATCH_JOB_EMPTY;
	struct reduce_outcome outcome = { 0 };
	struct error failure;
	struct reduce_request request = { .job = run_job(run, PURPOSE_SCRUB, o->operands.at[0]),
					  .policy = &o->policy,
					  .replayer = o->given[OPT_REPLAYER],
					  .test = o->given[OPT_TEST],
					  .tries = (unsigned)o->tries,
					  .timeout = o->timeout,
					  .time_limit = o->time_limit,
					  .policy_file = policy_path ? &policy_file : NULL,
					  .tell = print_progress,
					  .wants_best = wants_best,
					  .context = run };

	/* The policy spells out the patterns. */
	if (policy_path && !side_file_open(&policy_file, policy_path, PRIVATE_FILE, err))
		return false;
	batch_job_watch(o, &request.job, &done);
	show_progress(run);

	struct result result = reduce_run(&request, &done.run, &outcome, &failure) &&
					       batch_job_finish_lists(&request.job, &done, &failure)
				       ? done.run.result
				       : (struct result){ .error = failure.text };
	bool ok = restate_policy(run, err) || fail_in(err, "cannot write the report");
	result.input = request.job.input;
	result.output = request.job.to.path;
	if (ok)
		run_report(run, &result);
	side_file_discard(&policy_file);
	batch_job_free(&done);
	arena_free(&outcome.text);
	return ok;
}
