#include "base/version.h"
#include "engine/open.h"
#include "policy/policy_format.h"
#include "reduce/reducer.h"

#define LOOKUP_SECONDS 60

static bool check_replayer(const struct reduce_request *request, struct error *err)
{
	struct child_request lookup = { .command = "command -v",
					.argument = DEFAULT_REPLAYER_NAME,
					.timeout = LOOKUP_SECONDS };
	struct child_end end;

	if (request->test || request->replayer)
		return true;
	return child_run(&lookup, &end, err) &&
	       (!end.status ||
		fail(err, ST_REFUSED,
		     DEFAULT_REPLAYER_NAME
		     " is not on the PATH. Run this where the fault replays, or "
		     "name a command with --replayer or --test; `hrrscrub scrub` needs none"));
}

/* All that would otherwise be refused only after the last run. */
static bool check_request(const struct reduce_request *request, struct error *err)
{
	const struct job *job = &request->job;
	struct buf text = { 0 };
	struct stat st;

	if (stat(job->input, &st) == 0 && !S_ISDIR(st.st_mode) && !S_ISREG(st.st_mode))
		return fail(err, ST_REFUSED, "%s: is read twice, so it cannot be a pipe",
			    job->input);

	bool ok = !request->policy_file || policy_format(job->policy, &text, err) ||
		  fail_in(err, "%s", request->policy_file->path);
	buf_free(&text);
	return ok && check_replayer(request, err);
}

static bool open_capture(const struct job *job, struct capture *input_ret, struct error *err)
{
	struct sink sink = SINK_EMPTY;
	bool recovered;

	if (!open_input(job, input_ret, &recovered, err))
		return false;
	if (input_ret->form != FORM_CAPTURE)
		return fail(err, ST_REFUSED, "%s: is code and no capture, so nothing can replay it",
			    job->input);

	/* This writes nothing, but refuses a name that the output cannot have. */
	bool ok = sink_open(&sink, &job->to, &input_ret->tree, err);
	sink_close(&sink);
	return ok;
}

/* The policy is left out. So a result that it has refused needs no new search, once the obstacle is
 * settled; the last run still tries the very bytes. */
static struct digest identity_of(const struct reduce_request *request, const struct tree *input)
{
	struct entry top = entry_from_stat("", &input->input_stat);
	uint64_t facts[] = { sizeof(struct sighting), request->test != NULL, top.size,
			     (uint64_t)top.modified };
	struct digest identity = digest_of(span_of(HRRSCRUB_VERSION));

	digest_add(&identity, SPAN_OF_OBJECT(facts));
	digest_add(&identity, SPAN_OF_OBJECT(request->timeout));
	digest_add(&identity, span_of(command_of(request)));
	vec_each(entry, &input->entries) {
		digest_add(&identity, span_of(entry->path));
		digest_add_number(&identity, entry->size);
		digest_add_number(&identity, (uint64_t)entry->modified);
	}
	return identity;
}

static bool open_history(struct reducer *r, const struct tree *input)
{
	if (!history_open(&r->history, r->space.work.fd, identity_of(r->request, input), r->err))
		return fail_in(r->err, "%s", r->space.path);
	r->outcome->reduction.runs = r->history.sightings.len;
	if (r->history.sightings.len)
		tell(r, "going on after %s; to start afresh, remove %s",
		     label_of(r->history.sightings.len, "run", "runs").text, r->space.path);
	return true;
}

static bool begin(struct reducer *r)
{
	struct job job = r->request->job;
	struct capture input = CAPTURE_EMPTY;

	job.digest = false;

	bool ok = check_request(r->request, r->err) && open_capture(&job, &input, r->err) &&
		  workspace_open(&r->space, &r->request->job, r->err) &&
		  open_history(r, &input.tree) && learn_fault(r, &input);
	capture_close(&input);
	return ok;
}

static bool try_removing(struct reducer *r, enum kind kind, const char *stage)
{
	bool shows;

	r->stage = stage;
	return !may_remove(r, kind) || best_of(r)->removed & KIND_BIT(kind) ||
	       try_change(r, &(struct change){ .removes = KIND_BIT(kind) }, &shows);
}

/* What gives up the most for the fewest runs comes first. */
static bool search(struct reducer *r, double deadline)
{
	bool may_choose;

	if (!try_policy(r))
		return false;
	r->deadline = deadline;
	return cut_behind_fault(r) && drop_queries(r, &may_choose) && withhold_all_buffers(r) &&
	       (!may_choose || drop_events(r)) && withhold_in_pieces(r, KIND_BUFFER) &&
	       withhold_in_pieces(r, KIND_ARGUMENT) && try_removing(r, KIND_TIMING, "no timing") &&
	       try_removing(r, KIND_UNUSED, "no unused code");
}

static bool takes_best_so_far(struct reducer *r)
{
	const struct reduce_request *request = r->request;

	if (!r->is_out_of_time &&
	    !(r->accepted.len && activity_interrupted() && request->wants_best(request->context)))
		return false;
	tell(r, "%s, so the best so far is made and replayed; %s stops that",
	     r->is_out_of_time ? "the time is up" : "interrupted",
	     r->is_out_of_time ? "Ctrl-C" : "another Ctrl-C");
	return true;
}

static void reducer_close(struct reducer *r, bool keeps_journal)
{
	keeps_journal &= r->history.sightings.len > 0;
	if (keeps_journal)
		tell(r, "the journal stays in %s, and the same command goes on from there",
		     r->space.path);
	vec_each(candidate, &r->accepted)
		candidate_free(candidate);
	free(r->accepted.at);
	candidate_free(&r->whole);
	outline_free(&r->outline);
	history_close(&r->history);
	workspace_close(&r->space, keeps_journal);
}

bool reduce_run(const struct reduce_request *request, struct job_run *run_ret,
		struct reduce_outcome *outcome_ret, struct error *err)
{
	struct reducer r = { .request = request,
			     .outcome = outcome_ret,
			     .space = WORKSPACE_EMPTY,
			     .history = HISTORY_EMPTY,
			     .err = err };
	double deadline = request->time_limit > 0 ? seconds_now() + request->time_limit : 0;
	struct result *result = &run_ret->result;

	*run_ret = JOB_RUN_EMPTY;

	bool ok = begin(&r), is_finished = ok && search(&r, deadline);
	ok = ok && (is_finished || takes_best_so_far(&r)) && finish(&r, run_ret);

	bool is_published = ok && verdict_passes(result->verdict);
	if (is_published)
		result->reduction = &outcome_ret->reduction;
	if (is_published && !is_finished)
		result->verdict = VERDICT_UNFINISHED;
	/* After a refusal, the same runs would only lead to it again. */
	reducer_close(&r, !is_published && (ok || err->status != ST_REFUSED));
	return ok;
}
