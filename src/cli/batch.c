/* `scrub` and `check`, over one input or many. One bad capture does not stop the rest. */
#include "base/activity.h"
#include "cli/discover.h"
#include "cli/finished_job.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "store/folder.h"

static bool gather(struct options *o, struct inputs *inputs, struct error *err)
{
	if (o->given[OPT_FILES_FROM] &&
	    !names_load(o->given[OPT_FILES_FROM], o->given[OPT_NULL], &o->text, &o->operands, err))
		return false;
	vec_each(operand, &o->operands) {
		if (o->given[OPT_OUTPUT_DIR] && strcmp(*operand, "-") == 0)
			return fail(err, ST_REFUSED,
				    "standard input has no name to mirror; use -o");
		if (!inputs_add(inputs, *operand, o->given[OPT_RECURSIVE], o->given[OPT_OUTPUT_DIR],
				err))
			return false;
	}
	return !o->given[OPT_BASE] ||
	       (inputs->base = path_resolve(&inputs->text, o->given[OPT_BASE], err));
}

/* An output appears only when it is whole. It is taken over if it is this very capture's and
 * passes the policy as it is now. */
static bool resume(const struct run *run, const struct job *job, struct finished_job *done_ret,
		   struct error *err)
{
	struct job check = run_job(run, PURPOSE_CHECK, job->to.path);
	struct identity expected;
	bool ok = engine_identify(job, &expected, err);

	if (ok && !(ok = job_finish(run->options, &check, done_ret, err)))
		err->status = ST_REFUSED; /* the input is a capture, whatever the output is */
	if (ok) {
		const struct process *first = done_ret->run.capture.processes.at;
		const char *problem =
			memcmp(&expected.digest, &done_ret->run.identity.digest,
			       sizeof expected.digest) != 0
				? "is a copy of another capture"
			: done_ret->run.identity.missing_files > expected.missing_files
				? "has lost files"
			: !verdict_passes(done_ret->run.result.verdict) ? "does not pass the policy"
			: job->key && !(first && tree_find_in(&done_ret->run.capture.tree,
							      first->folder, SIGNATURE_NAME))
				? "is not signed"
				: NULL;

		ok = !problem || fail(err, ST_REFUSED, "%s exists already, and %s; remove it",
				      job->to.path, problem);
	}
	if (ok && job->purpose == PURPOSE_SCRUB)
		destination_tidy(job->to.path);
	return ok;
}

static bool mirror(struct inputs *inputs, const char *folder, struct job *job, bool *exists_ret,
		   struct error *err)
{
	struct stat st;

	if (!(job->to.path = inputs_mirror(inputs, job->input, folder, err)))
		return false;
	job->to.like_input = true;
	*exists_ret = lstat(job->to.path, &st) == 0;
	if (!*exists_ret && errno != ENOENT)
		return fail_errno(err, "%s", job->to.path);
	return *exists_ret || job->purpose != PURPOSE_SCRUB ||
	       (destination_check(&job->to, job->input, err) &&
		folder_make_parents(job->to.path, err));
}

/* Returns whether it was a capture at all. */
static bool do_input(struct run *run, struct inputs *inputs, const struct found_input *input)
{
	const struct options *o = run->options;
	enum purpose purpose = o->command == COMMAND_CHECK ? PURPOSE_CHECK
			       : o->given[OPT_DRY_RUN]     ? PURPOSE_DRY_RUN
							   : PURPOSE_SCRUB;
	struct job job = run_job(run, purpose, input->path);
	struct finished_job done = FINISHED_JOB_EMPTY;
	const char *output = o->given[OPT_OUTPUT];
	bool skipped = false;
	struct error err = { 0 };
	bool ok = !input->problem || fail(&err, ST_SYSTEM, "%s", input->problem);

	if (ok && o->given[OPT_OUTPUT_DIR]) {
		ok = mirror(inputs, o->given[OPT_OUTPUT_DIR], &job, &skipped, &err);
		output = job.to.path;
	} else if (purpose == PURPOSE_DRY_RUN && !job.to.path && !o->given[OPT_IN_PLACE]) {
		job.to.path = DESTINATION_NOWHERE;
	}
	ok = ok && (skipped ? resume(run, &job, &done, &err)
			    : job_finish(run->options, &job, &done, &err));

	bool is_capture = ok || !input->guessed || err.status != ST_NOT_CAPTURE;
	struct result result = ok ? done.run.result : (struct result){ .error = err.text };
	result.input = input->path;
	result.output = output;
	result.skipped = skipped && ok;
	if (is_capture)
		run_report(run, &result);
	finished_job_free(&done);
	return is_capture;
}

bool command_batch(struct run *run, struct error *err)
{
	struct inputs inputs = { 0 };
	bool ok = gather(run->options, &inputs, err);
	size_t captures = 0;

	for (size_t i = 0; ok && i < inputs.list.len; i++) {
		run_show_progress(run, inputs.list.at[i].path, i + 1, inputs.list.len);
		captures += do_input(run, &inputs, &inputs.list.at[i]);
		ok = i + 1 == inputs.list.len || activity_continue(err);
	}
	progress_stop();
	inputs_free(&inputs);
	return ok && (captures ||
		      fail(err, ST_NOT_CAPTURE, "no capture was found in %s",
			   run->options->operands.len ? run->options->operands.at[0] : "the list"));
}
