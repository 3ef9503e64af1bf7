/* The result is a scrub of the input like any other, under the policy that the search has found. It
 * is made in the workspace, unpacked and replayed, and only then given its place. */
#include "policy/policy_format.h"
#include "reduce/reducer.h"

static const struct log_index *log_of(const struct job_run *run)
{
	const struct process_index *process = run->review.survey.index.processes;

	while (!process->log.events.process)
		process++;
	return &process->log;
}

static bool scrub(struct reducer *r, const struct candidate *candidate, struct job_run *run,
		  struct draft *result_ret)
{
	struct policy *policy = r->request->policy;
	struct job job = r->request->job;

	if (r->pid != UINT64_MAX) {
		policy->cut.crashed = false;
		policy->cut.processes.len = 0;
		if (!vec_push(&policy->cut.processes, r->err, r->pid))
			return false;
	}
	if (!candidate_to_policy(candidate, &r->whole, policy, r->err) ||
	    !draft_start(&r->space, r->space.name, result_ret, r->err))
		return false;
	policy->fault = (struct expected_fault){ r->fault.seen.kind, r->fault.event };
	job.to.path = result_ret->path;
	job_run_free(run);
	return engine_run(&job, run, r->err);
}

static bool may_be_in_graph(const struct reducer *r, const struct candidate *sent)
{
	const struct fault *fault = &r->fault;

	if (fault->event == NO_EVENT || !sighting_ends_at_launch(&fault->seen))
		return false;
	vec_each(step, &r->outline.steps)
		if (step->launches_graph && ranges_hold(&sent->events.ranges, step->event))
			return true;
	return false;
}

static bool replay_result(struct reducer *r, struct draft result, const struct job_run *run,
			  bool *shows_ret)
{
	struct candidate sent = { 0 };
	struct draft unpacked = { 0 };
	struct capture capture;
	size_t process;
	bool ok = draft_open(&r->space, result, &capture, &process, r->err) &&
		  draft_copy(&r->space, &capture, process, &unpacked, r->err);

	r->outcome->reduction.is_folder = capture.tree.type == TREE_FOLDER;
	capture_close(&capture);
	ok = ok &&
	     candidate_derive(&r->whole, &(struct change){ 0 }, &log_of(run)->cut, &sent, r->err) &&
	     shows_fault(r, unpacked, &sent, OF_RESULT, shows_ret);
	r->outcome->reduction.result_event = ok && *shows_ret && r->fault.event != NO_EVENT
						     ? candidate_own_number(&sent, r->fault.event)
						     : NO_FAULT_EVENT;
	r->outcome->reduction.may_be_in_graph = ok && may_be_in_graph(r, &sent);
	candidate_free(&sent);
	draft_remove(&unpacked);
	return ok;
}

static bool count_launches(const struct log_index *log, struct reduction *reduction,
			   struct error *err)
{
	struct table kernels = { 0 };
	bool ok = true;

	vec_each(lookup, &log->lookups) {
		if (lookup->use == USE_VARIABLE)
			continue;
		reduction->launches += lookup->count;
		ok = ok && table_insert(&kernels, lookup->name, err);
	}
	reduction->kernels = kernels.keys.len;
	table_free(&kernels);
	return ok;
}

/* With the amount of data, the same file also serves `check`. */
static bool write_policy(const struct reducer *r, const struct result *result)
{
	struct side_file *file = r->request->policy_file;
	struct policy policy = *r->request->policy;
	struct buf text = { 0 };

	if (!file)
		return true;
	policy.has_max_data = policy.rules.remove & KINDS_OF_DATA;
	policy.max_data = kept_total(result->tally.kept);

	bool ok = policy_format(&policy, &text, r->err) || fail_in(r->err, "%s", file->path);
	if (ok)
		fwrite(text.data, 1, text.len, file->out);
	buf_free(&text);
	return ok && side_file_commit(file, r->err);
}

bool finish(struct reducer *r, struct job_run *run)
{
	struct reduction *reduction = &r->outcome->reduction;
	struct draft result = { 0 };
	bool shows = false;

	r->stage = "the result";
	r->deadline = 0;
	/* What the search took for a hang may only have been slow. */
	r->timeout = first_timeout(r->request);
	draft_remove(&r->best);
	for (size_t i = r->accepted.len; i-- && !shows;) {
		reduction->fell_back = i + 1 < r->accepted.len;
		draft_remove(&result);
		if (!scrub(r, &r->accepted.at[i], run, &result))
			return false;
		if (!verdict_passes(run->result.verdict))
			return true;
		if (!replay_result(r, result, run, &shows))
			return false;
	}
	if (!shows)
		return fail(r->err, ST_REFUSED,
			    "%s: no candidate shows the fault as it would be sent. %s",
			    r->request->job.input,
			    r->request->policy->renames.len
				    ? "It may depend on a name that --rename changes"
				    : "For a fault that comes and goes, raise --tries");
	return count_launches(log_of(run), reduction, r->err) && write_policy(r, &run->result) &&
	       draft_publish(&r->space, result, r->err);
}
