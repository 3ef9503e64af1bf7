#include "cli/batch_job.h"

#include "cli/real_names.h"
#include "compare/compare.h"
#include "engine/open.h"
#include "list/list.h"
#include "names/map_file.h"
#include "store/folder.h"

/* With --show-values, an HTML report lists what is left. */
static bool shows_inventories(const struct options *o)
{
	bool has_html = o->format == FORMAT_HTML;

	vec_each(request, &o->reports)
		has_html |= request->format == FORMAT_HTML;
	return has_html && o->given[OPT_SHOW_VALUES];
}

static bool take_inventories(void *observer, const struct index *index, struct error *err)
{
	struct batch_job *done = observer;
	const struct job *job = &done->run.job;
	struct list_request request = { .views = VIEWS_OF_PAGE,
					.policy = job->policy,
					.resources = job->resources };

	listing_free(&done->inventories);
	done->run.result.inventories = &done->inventories;
	return listing_take(index, &request, &done->inventories, err);
}

void batch_job_watch(const struct options *options, struct job *job, struct batch_job *done)
{
	if (!shows_inventories(options))
		return;
	job->observe = take_inventories;
	job->observer = done;
}

bool batch_job_finish_lists(const struct job *job, struct batch_job *done, struct error *err)
{
	return !done->run.result.inventories || real_names_add(job, &done->inventories, err) ||
	       fail_in(err, "cannot write the report");
}

static bool run_engine(const struct options *options, const struct job *job,
		       struct batch_job *done_ret, struct error *err)
{
	struct job observed = *job;

	batch_job_watch(options, &observed, done_ret);
	return engine_run(&observed, &done_ret->run, err) &&
	       batch_job_finish_lists(job, done_ret, err);
}

static bool refuse(const struct job *job, const char *problem, struct error *err)
{
	return fail(err, ST_REFUSED, "%s exists already, and %s; remove it", job->to.path, problem);
}

static bool check_output(const struct options *options, const struct job *job,
			 struct batch_job *checked_ret, struct error *err)
{
	struct job check = *job;

	check.purpose = PURPOSE_CHECK;
	check.input = job->to.path;
	check.key = NULL;
	check.trusted = job->key ? &job->key->public_half : NULL;
	if (!run_engine(options, &check, checked_ret, err)) {
		/* With ST_NOT_CAPTURE, the batch would pass over the input. */
		err->status = ST_REFUSED;
		return false;
	}
	if (checked_ret->run.result.signature == SIGNATURE_FAILED)
		return refuse(job, "is not signed with this key, or has changed since", err);
	return verdict_passes(checked_ret->run.result.verdict) ||
	       refuse(job, "does not pass the policy", err);
}

/* The output was whole when it appeared, but it may have been changed or replaced since. */
static bool check_is_copy(const struct job *job, const struct capture *input,
			  const struct capture *output, struct error *err)
{
	struct comparison_result comparison = { 0 };
	struct compare_request request = { .old = input,
					   .new = output,
					   .policy = job->policy,
					   .map = job->map ? &job->map->map : NULL,
					   .threads = job->resources.threads,
					   .memory = job->resources.memory };
	bool ok = (!job->map || map_file_read(job->map, err)) &&
		  compare_captures(&request, &comparison, err);

	if (ok && comparison.differences)
		ok = refuse(job,
			    "is a copy of another capture, has lost files, or was made with other "
			    "options (`hrrscrub compare` says which)",
			    err);
	comparison_free(&comparison);
	return ok;
}

/* Accepts an output that exists already, if it passes today's policy and is a whole copy of this
 * very input. `checked_ret` is then the check of that output. */
static bool resume(const struct options *options, const struct job *job,
		   struct batch_job *checked_ret, struct error *err)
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

bool batch_job_run(const struct options *options, const struct job *job, struct batch_job *done_ret,
		   struct error *err)
{
	struct stat st;

	if (!options->given[OPT_OUTPUT_DIR])
		return run_engine(options, job, done_ret, err);
	if (lstat(job->to.path, &st) == 0) {
		if (!resume(options, job, done_ret, err))
			return false;
		done_ret->run.result.skipped = true;
		return true;
	}
	if (errno != ENOENT)
		return fail_errno(err, "%s", job->to.path);
	if (job->purpose == PURPOSE_SCRUB && !(destination_check(&job->to, job->input, err) &&
					       folder_make_parents(job->to.path, err)))
		return false;
	return run_engine(options, job, done_ret, err);
}

void batch_job_free(struct batch_job *done)
{
	listing_free(&done->inventories);
	job_run_free(&done->run);
}
