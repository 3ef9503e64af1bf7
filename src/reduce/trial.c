/* Makes each candidate from the draft of the best so far. So the work shrinks with the capture, and
 * what has been scrubbed or withheld once is not looked at again. */
#include "reduce/reducer.h"

/* More candidates in a row than a bisection can fail with. */
#define MISSES_MOST 32

struct trial {
	struct candidate candidate;
	struct draft draft;
	bool is_unchecked;
};

/* The result's own scrub searches the buffers that are left, renames, and counts the data. */
static struct policy policy_of_drafts(const struct policy *users)
{
	return (struct policy){ .rules = users->rules,
				.acceptances = users->acceptances,
				.buffers = BUFFERS_SKIP };
}

static bool make(struct reducer *r, const struct change *change, struct trial *trial)
{
	struct policy policy = policy_of_drafts(r->request->policy);
	struct job_run run = JOB_RUN_EMPTY;
	bool ok = change_to_policy(best_of(r), change, &policy, r->err) &&
		  draft_derive(&r->space, r->best, &policy, &run, &trial->draft, r->err) &&
		  candidate_derive(best_of(r), change, &run.review.survey.index.processes->log.cut,
				   &trial->candidate, r->err);

	trial->is_unchecked =
		run.result.tally.findings[KIND_UNKNOWN_VERSION][ACTION_UNCHECKED].count;
	job_run_free(&run);
	cut_free(&policy.cut);
	free(policy.kept_data.parts.at);
	return ok;
}

static bool accept(struct reducer *r, struct trial *trial)
{
	if (!vec_push(&r->accepted, r->err, trial->candidate))
		return false;
	draft_remove(&r->best);
	r->best = trial->draft;
	r->is_unchecked = trial->is_unchecked;
	*trial = (struct trial){ 0 };
	return true;
}

static void trial_free(struct trial *trial)
{
	candidate_free(&trial->candidate);
	draft_remove(&trial->draft);
}

bool try_policy(struct reducer *r)
{
	const struct policy *policy = r->request->policy;
	struct change change = { .has_until = policy->cut.has_until,
				 .until = policy->cut.until,
				 .events = &policy->cut.events,
				 .removes = policy->rules.remove & KINDS_OF_CHOICE,
				 .data = &policy->kept_data,
				 .keep_below = policy->keep_buffers_below };
	struct trial trial = { 0 };
	bool shows;

	r->stage = "scrubbed";

	bool ok = make(r, &change, &trial) && accept(r, &trial) &&
		  shows_fault(r, r->best, best_of(r), OF_CANDIDATE, &shows);
	trial_free(&trial);
	return ok && (shows || fail(r->err, ST_REFUSED,
				    "%s: the fault is gone once the policy is applied. Leave out "
				    "options that give up records or data, or --keep what a scrub "
				    "removes; for a fault that comes and goes, raise --tries",
				    r->request->job.input));
}

/* The search must not lead to a result that the policy refuses. */
static bool is_worth_a_run(const struct reducer *r, const struct change *change,
			   const struct trial *trial)
{
	for (size_t i = 0; change->unwanted && i < change->unwanted->len; i++)
		if (ranges_overlap(&trial->candidate.events.ranges, change->unwanted->at[i]))
			return false;
	return !trial->is_unchecked || r->is_unchecked;
}

/* Once a hang has left the GPU unusable, no candidate shows the fault, and the search would keep
 * every record at the cost of a run each. */
static bool check_machine(struct reducer *r)
{
	const char *stage = r->stage;
	bool shows;

	r->stage = "the best so far, again";

	bool ok = shows_fault(r, r->best, best_of(r), OF_BEST_AGAIN, &shows);
	r->stage = stage;
	r->misses = 0;
	return ok &&
	       (shows || (history_keep_first(&r->history, r->sound_runs, r->err) &&
			  fail(r->err, ST_SYSTEM,
			       "%s: a candidate that showed the fault no longer does. See to the "
			       "GPU, or raise --tries, and run the same command again",
			       r->request->job.input)));
}

static bool judge(struct reducer *r, const struct change *change, struct trial *trial,
		  bool *shows_ret)
{
	size_t runs = r->history.sightings.len;

	if (!is_worth_a_run(r, change, trial))
		return true;
	*shows_ret =
		digests_equal(candidate_digest(&trial->candidate), candidate_digest(best_of(r)));
	if (*shows_ret)
		return true;
	if (!shows_fault(r, trial->draft, &trial->candidate, OF_CANDIDATE, shows_ret))
		return false;
	if (!r->misses)
		r->sound_runs = runs;
	r->misses = *shows_ret ? 0 : r->misses + (r->history.sightings.len > runs);
	return *shows_ret ? accept(r, trial) : r->misses < MISSES_MOST || check_machine(r);
}

bool try_change(struct reducer *r, const struct change *change, bool *shows_ret)
{
	struct trial trial = { 0 };
	bool ok = make(r, change, &trial);

	*shows_ret = false;
	r->refusal.status = ST_OK;
	if (ok) {
		ok = judge(r, change, &trial, shows_ret);
	} else if (change->events && r->err->status == ST_REFUSED) {
		/* What some of these events rely on is not known. */
		r->refusal = *r->err;
		ok = true;
	}
	trial_free(&trial);
	return ok;
}
