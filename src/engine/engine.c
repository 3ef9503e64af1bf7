#include "engine/engine.h"

#include "engine/emit/emit.h"
#include "engine/open.h"
#include "engine/result.h"
#include "engine/result_policy.h"
#include "engine/trust.h"

/* What lasts only as long as the job runs. */
struct work {
	struct job_run *run;
	struct renaming *renaming;
	struct sink sink;
	struct staging staging;
	struct file_digests digests; /* of the input's files, once something has needed them */
};

static bool review_capture(const struct capture *capture, const struct survey_request *request,
			   struct review *review_ret, struct error *err)
{
	return survey_take(capture, request, &review_ret->survey, err) &&
	       plan_make(&review_ret->survey, &review_ret->plan, err);
}

static void review_free(struct review *review)
{
	plan_free(&review->plan);
	survey_free(&review->survey);
}

/* A host library or a package is of interest only for the GPU code in it. */
static bool check_has_code(const struct review *review, struct error *err)
{
	const struct survey *survey = &review->survey;
	bool has_any = survey->index.capture->form == FORM_CAPTURE;

	for (size_t i = 0; i < index_file_count(&survey->index); i++)
		has_any |= survey->files[i].found || review->plan.files[i].consequences ||
			   (survey->code[i].found && survey->code[i].found->images.len);
	return has_any ||
	       fail(err, ST_NOT_CAPTURE, "%s: holds no GPU code", survey->index.capture->tree.name);
}

static bool observe(const struct job *job, const struct review *review, struct error *err)
{
	return !job->observe || job->observe(job->observer, &review->survey.index, err);
}

static bool digest_input(struct work *w, struct error *err)
{
	struct job_run *run = w->run;
	struct tree *tree = &run->capture.tree;

	if (!run->job.digest || run->result.input_digest.known)
		return true;
	if (tree->type != TREE_FOLDER)
		return digest_stream(&tree->input_hash, &run->result.input_digest, err);
	return digest_folder(tree, run->job.resources.threads, &w->digests,
			     &run->result.input_digest, err);
}

/* A folder is digested before it is published, and a file while it is. */
static bool digest_staged(struct work *w, const struct tree *view, struct error *err)
{
	struct job_run *run = w->run;

	if (!run->job.digest || run->job.purpose != PURPOSE_SCRUB)
		return true;
	if (w->sink.type != TREE_FOLDER)
		return sha256_start(&w->sink.output_hash, err);
	return digest_view(view, &w->digests, run->job.resources.threads,
			   &run->result.output_digest, err);
}

/* `check` itself, on a view of exactly what a commit would publish. */
static bool verify(struct work *w, struct error *err)
{
	struct job_run *run = w->run;
	struct job check = run->job;
	struct policy policy;
	struct capture staged = CAPTURE_EMPTY;
	struct review review = { 0 };
	struct survey_request request = { .job = &check,
					  .renaming = w->renaming,
					  .earlier = &run->review.survey };

	check.purpose = PURPOSE_CHECK;
	check.policy = &policy;

	bool ok = result_policy_make(run->job.policy, &run->review.survey.index, &policy, err) &&
		  sink_view(&w->sink, &w->staging.items, &staged.tree, err) &&
		  layout_read(&staged, err) && review_capture(&staged, &request, &review, err) &&
		  result_add_staged(&w->staging, &review, &run->obstacles, &run->result, err);
	if (ok && verdict_passes(review.plan.verdict))
		ok = observe(&run->job, &review, err) && digest_staged(w, &staged.tree, err);
	review_free(&review);
	capture_close(&staged);
	result_policy_free(&policy);
	return ok;
}

static bool publish(struct work *w, struct error *err)
{
	const struct job *job = &w->run->job;
	struct result *result = &w->run->result;

	if (w->sink.in_place && !w->staging.changes_anything) {
		result->output_digest = result->input_digest;
		return true;
	}
	if (!sink_commit(&w->sink, &w->staging.items, job->resources.threads, job->resources.memory,
			 err))
		return false;
	result->written = true;
	if (job->key)
		result->signature = SIGNATURE_MADE;
	if (w->sink.type == TREE_FOLDER)
		return true;
	result->tally.after.stored_bytes = w->sink.stored_bytes;
	return !job->digest || digest_stream(&w->sink.output_hash, &result->output_digest, err);
}

static bool review_input(struct work *w, struct error *err)
{
	struct job_run *run = w->run;
	const struct job *job = &run->job;
	struct survey_request request = { .job = job,
					  .renaming = w->renaming,
					  .stash = job_edits(job) ? &w->sink.stash : NULL };

	if (job_edits(job) && !(job->purpose == PURPOSE_SCRUB ? sink_open : sink_open_dry)(
				      &w->sink, &job->to, &run->capture.tree, err))
		return false;
	if (!review_capture(&run->capture, &request, &run->review, err) ||
	    !tree_unchanged(&run->capture.tree, err) || !check_has_code(&run->review, err))
		return false;
	if (!result_describe(&run->review, &run->result, err) || !digest_input(w, err))
		return false;
	return !job->trusted || trust_verify(&run->capture, job->trusted, job->resources.threads,
					     &w->digests, &run->result, err);
}

static bool stage(struct work *w, struct error *err)
{
	const struct job *job = &w->run->job;
	struct emit_request request = { .threads = job->resources.threads,
					.limits = &job->policy->rules.limits,
					.key = job->key };

	return emit(&w->run->review.plan, request, &w->sink, &w->staging, err);
}

static bool make_result(struct work *w, struct error *err)
{
	struct job_run *run = w->run;

	if (!review_input(w, err))
		return false;
	if (!job_edits(&run->job) || !verdict_passes(run->result.verdict))
		return observe(&run->job, &run->review, err);
	return stage(w, err) && verify(w, err);
}

static bool note_changes(struct work *w, struct error *err)
{
	const struct index *index = &w->run->review.survey.index;
	const struct log_cut *cut = renumbering_of(index);
	const struct job *job = &w->run->job;
	const char *output = job->to.path ? job->to.path : job->input;

	for (size_t i = 0; i < index_file_count(index); i++) {
		const struct output *new = &w->staging.files[i].own;

		if (index_place(index, i).role == ROLE_STORED && new->exists &&
		    !renaming_note_file(w->renaming, hash_name(new->name).text,
					hash_name(stored_hash(index_entry(index, i))).text, err))
			return false;
	}
	return renaming_note_result(w->renaming, output, cut ? &cut->kept.ranges : NULL, err);
}

static void discard_result(struct work *w)
{
	struct job_run *run = w->run;
	struct result kept = { .written = run->result.written,
			       .input_digest = run->result.input_digest };

	staging_free(&w->staging);
	sink_close(&w->sink);
	w->sink = SINK_EMPTY;
	result_free(&run->result);
	run->result = kept;
	review_free(&run->review);
}

/* It is never sent, so no finding stops it, and it is not verified. */
static bool make_scratch(struct work *w, struct error *err)
{
	vec_each(process, &w->run->capture.processes)
		process->plain_blobs = w->run->job.plain_blobs;
	return review_input(w, err) && stage(w, err) && publish(w, err);
}

static bool run_stages(struct work *w, struct error *err)
{
	struct job_run *run = w->run;
	const struct job *job = &run->job;
	const char *refusal = job_refusal(job->policy, job_is_in_place(job));

	if (refusal)
		return fail(err, ST_REFUSED, "%s: %s", job->input, refusal);
	if (!open_input(job, &run->capture, &run->result.written, err) ||
	    !renaming_open(job->policy, job->map, &w->renaming, err))
		return false;
	if (job->to.is_scratch)
		return make_scratch(w, err);
	for (bool aliases_hold = true;; discard_result(w)) {
		if (!make_result(w, err))
			return false;
		if (job->purpose != PURPOSE_SCRUB && !job->prepares_map)
			return true;
		if (!verdict_passes(run->result.verdict))
			return true;
		if (!w->renaming)
			return publish(w, err);
		if (!note_changes(w, err))
			return false;
		if (job->prepares_map)
			return renaming_save_later(w->renaming, err);
		if (!renaming_save(w->renaming, &aliases_hold, err))
			return false;
		if (aliases_hold)
			return publish(w, err) && renaming_confirm(w->renaming, err);
	}
}

bool engine_run(const struct job *job, struct job_run *run_ret, struct error *err)
{
	struct work w = { .run = run_ret, .sink = SINK_EMPTY };
	struct activity *outer = activity_enter(job->activity);

	*run_ret = JOB_RUN_EMPTY;
	run_ret->job = *job;

	bool ok = run_stages(&w, err);
	file_digests_free(&w.digests);
	staging_free(&w.staging);
	sink_close(&w.sink);
	renaming_close(w.renaming);
	activity_enter(outer);
	return ok;
}

void job_run_free(struct job_run *run)
{
	result_free(&run->result);
	findings_free(&run->obstacles);
	review_free(&run->review);
	capture_close(&run->capture);
}
