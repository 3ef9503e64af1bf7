#include "cli/resume.h"

#include "compare/compare.h"
#include "engine/open.h"
#include "names/map_file.h"

static bool refuse(const struct job *job, const char *problem, struct error *err)
{
	return fail(err, ST_REFUSED, "%s exists already, and %s; remove it", job->to.path, problem);
}

static bool check_output(const struct options *options, const struct job *job,
			 struct finished_job *checked_ret, struct error *err)
{
	struct job check = *job;

	check.purpose = PURPOSE_CHECK;
	check.input = job->to.path;
	check.key = NULL;
	check.trusted = job->key ? &job->key->public_half : NULL;
	if (!job_finish(options, &check, checked_ret, err)) {
		err->status = ST_REFUSED; /* the input is a capture, whatever the output is */
		return false;
	}
	if (checked_ret->run.result.signature == SIGNATURE_FAILED)
		return refuse(job, "is not signed with this key, or has changed since", err);
	return verdict_passes(checked_ret->run.result.verdict) ||
	       refuse(job, "does not pass the policy", err);
}

/* An output appears only when it is whole, but much can happen to it afterwards. */
static bool check_is_copy(const struct job *job, const struct capture *input,
			  const struct capture *output, struct error *err)
{
	struct comparison_result comparison = { 0 };
	struct map map = { 0 };
	struct compare_request request = { .old = input,
					   .new = output,
					   .policy = job->policy,
					   .map = job->policy->map_path ? &map : NULL,
					   .threads = job->resources.threads,
					   .memory = job->resources.memory };
	bool ok = (!request.map || map_read(job->policy->map_path, &map, err)) &&
		  compare_captures(&request, &comparison, err);

	if (ok && comparison.differences)
		ok = refuse(job,
			    "is a copy of another capture, has lost files, or was made with other "
			    "options (`hrrscrub compare` says which)",
			    err);
	comparison_free(&comparison);
	map_free(&map);
	return ok;
}

bool resume(const struct options *options, const struct job *job, struct finished_job *checked_ret,
	    struct error *err)
{
	struct job reading = *job;
	struct capture input;
	bool recovered;

	reading.to = (struct destination){ .path = DESTINATION_NOWHERE };
	reading.purpose = PURPOSE_DRY_RUN;
	reading.digest = false;

	bool ok = open_input(&reading, &input, &recovered, err) &&
		  check_output(options, job, checked_ret, err) &&
		  check_is_copy(job, &input, &checked_ret->run.capture, err);
	if (ok && job->purpose == PURPOSE_SCRUB)
		destination_tidy(job->to.path);
	capture_close(&input);
	return ok;
}
