/* `scrub` and `check`, over one input or many. One bad capture does not stop the rest. */
#include "cli/batch_job.h"
#include "cli/discover.h"
#include "cli/progress.h"
#include "cli/run.h"
#include "cli/schedule.h"
#include "engine/code_memo.h"
#include "names/map_file.h"
#include "store/path.h"

/* One part in this many of the memory limit holds scrubbed code, for later inputs to reuse. */
#define MEMO_SHARE 4
/* For fewer inputs, prepare_map saves less than it costs. */
#define PREPARED_LEAST 8

struct batch_run {
	struct run *run;
	struct inputs inputs;
	struct strings paths;        /* of the inputs */
	struct activity *activities; /* one for each input */
	struct code_memo *memo;
	size_t reported;
	struct map_file map;
	uint64_t bytes_scrubbed; /* counted only if there is a map */
	bool map_is_prepared;
};

struct outcome {
	struct batch_job done;
	bool ok;
	struct error err;
};

static bool find_inputs(struct options *o, struct inputs *inputs, struct error *err)
{
	struct search_rules rules = { .recursive = o->given[OPT_RECURSIVE],
				      .wants_code = o->command == COMMAND_CHECK,
				      .excluded = o->given[OPT_OUTPUT_DIR] };

	if (o->given[OPT_FILES_FROM] &&
	    !names_load(o->given[OPT_FILES_FROM], o->given[OPT_NULL], &o->text, &o->operands, err))
		return false;
	rules.among_others = o->operands.len > 1;
	vec_each(operand, &o->operands) {
		if (o->given[OPT_OUTPUT_DIR] && strcmp(*operand, "-") == 0)
			return fail(err, ST_REFUSED,
				    "standard input has no name to mirror; use -o");
		if (!inputs_add(inputs, *operand, &rules, err))
			return false;
	}
	return !o->given[OPT_BASE] ||
	       (inputs->base = path_resolve(&inputs->text, o->given[OPT_BASE], err));
}

static bool pass_over_all(struct run *run, const struct strings *paths, enum passed what,
			  struct error *err)
{
	vec_each(path, paths)
		if (!run_pass_over(run, *path, what, err))
			return false;
	return true;
}

static bool gather(struct batch_run *batch, struct error *err)
{
	struct run *run = batch->run;
	struct inputs *inputs = &batch->inputs;
	const char *output_folder = run->options->given[OPT_OUTPUT_DIR];

	if (!find_inputs(run->options, inputs, err))
		return false;
	vec_each(input, &inputs->list) {
		if (output_folder && !input->problem &&
		    !inputs_mirror(inputs, input, output_folder, err))
			return false;
		if (!guard_protect(&run->guard, input->path, err) ||
		    !guard_protect(&run->guard, input->output, err) ||
		    !vec_push(&batch->paths, err, input->path))
			return false;
	}
	return pass_over_all(run, &inputs->code, PASSED_CODE, err) &&
	       pass_over_all(run, &inputs->others, PASSED_OTHER, err);
}

static struct job job_for(struct batch_run *batch, const struct found_input *input)
{
	const struct options *o = batch->run->options;
	enum purpose purpose = o->command == COMMAND_CHECK ? PURPOSE_CHECK
			       : o->given[OPT_DRY_RUN]     ? PURPOSE_DRY_RUN
							   : PURPOSE_SCRUB;
	struct job job = run_job(batch->run, purpose, input->path);

	job.memo = batch->memo;
	job.map = batch->map.path ? &batch->map : NULL;
	job.among_others = input->guessed;
	if (input->output)
		job.to = (struct destination){ .path = input->output, .like_input = true };
	else if (purpose == PURPOSE_DRY_RUN && !job.to.path && !o->given[OPT_IN_PLACE])
		job.to.path = DESTINATION_NOWHERE;
	return job;
}

/* A pipe could not be read a second time, and an output that exists is not made again. */
static bool is_worth_preparing(const struct found_input *input)
{
	struct stat st;

	return !input->problem && strcmp(input->path, "-") != 0 && stat(input->path, &st) == 0 &&
	       (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)) &&
	       (!input->output || lstat(input->output, &st) != 0);
}

/* The map is written whole before each result, which takes quadratic time over many small captures.
 * So once that costs more than the captures do, dry runs gather what all the others will add, and
 * the map is written once. A dry run that fails is of no concern: its scrub reports the cause. */
static void prepare_map(struct batch_run *batch, size_t first, const struct job *next)
{
	if (batch->map_is_prepared || batch->map.bytes_written <= batch->bytes_scrubbed ||
	    batch->inputs.list.len - first < PREPARED_LEAST)
		return;
	batch->map_is_prepared = true;
	for (size_t i = first; i < batch->inputs.list.len && !activity_interrupted(); i++) {
		struct job job = job_for(batch, &batch->inputs.list.at[i]);
		struct job_run run = JOB_RUN_EMPTY;
		struct error ignored;

		job.purpose = PURPOSE_DRY_RUN;
		job.prepares_map = true;
		job.resources = next->resources;
		job.activity = next->activity;
		if (is_worth_preparing(&batch->inputs.list.at[i]))
			(void)engine_run(&job, &run, &ignored);
		job_run_free(&run);
	}
}

static void *work(void *context, size_t index, struct resources resources, struct error *err)
{
	struct batch_run *batch = context;
	const struct found_input *input = &batch->inputs.list.at[index];
	struct outcome *outcome = alloc_array(1, sizeof *outcome, err);
	struct job job = job_for(batch, input);

	if (!outcome)
		return NULL;
	job.resources = resources;
	job.activity = &batch->activities[index];
	outcome->done = BATCH_JOB_EMPTY;
	prepare_map(batch, index, &job);
	if (input->problem)
		error_set(&outcome->err, input->problem_status, "%s", input->problem);
	else
		outcome->ok =
			batch_job_run(batch->run->options, &job, &outcome->done, &outcome->err);
	if (job.map)
		batch->bytes_scrubbed += outcome->done.run.result.tally.before.stored_bytes;
	return outcome;
}

static void show_progress(const struct batch_run *batch, size_t index)
{
	if (index < batch->paths.len)
		run_show_progress(batch->run, &batch->activities[index], batch->paths.at[index],
				  index + 1, batch->paths.len);
}

/* The error's text without the input's name at its start, since a report prints the name itself. */
static const char *cause_of(const struct error *err, const char *path)
{
	size_t len = strlen(path);

	return strncmp(err->text, path, len) == 0 && err->text[len] == ':' ? err->text + len + 2
									   : err->text;
}

/* A file that was only guessed to be an input, and is none, is no error. */
static bool report_outcome(struct batch_run *batch, const struct found_input *input,
			   const struct outcome *outcome, struct error *err)
{
	struct run *run = batch->run;
	enum status status = outcome->ok || !input->guessed ? ST_OK : outcome->err.status;

	if (status == ST_NOT_CAPTURE)
		return run_pass_over(run, input->path, PASSED_OTHER, err);
	if (status == ST_ONLY_CODE)
		return run_pass_over(run, input->path, PASSED_CODE, err);
	batch->reported++;
	if (status == ST_UNOPENED) {
		run_unopened(run, input->path, input->is_map, cause_of(&outcome->err, input->path));
		return true;
	}

	struct result result = outcome->ok ? outcome->done.run.result
					   : (struct result){ .error = outcome->err.text };
	result.input = input->path;
	result.output = input->output ? input->output : run->options->given[OPT_OUTPUT];
	run_report(run, &result);
	return true;
}

static bool report(void *context, size_t index, void *finished, struct error *err)
{
	struct batch_run *batch = context;
	struct outcome *outcome = finished;
	bool ok = report_outcome(batch, &batch->inputs.list.at[index], outcome, err);

	batch_job_free(&outcome->done);
	free(outcome);
	show_progress(batch, index + 1);
	return ok;
}

static bool run_jobs(struct batch_run *batch, struct error *err)
{
	const struct options *o = batch->run->options;
	struct schedule schedule = { .paths = &batch->paths,
				     .resources = o->resources,
				     .work = work,
				     .report = report,
				     .context = batch };

	batch->activities = alloc_array(batch->paths.len, sizeof *batch->activities, err);
	if (!batch->activities)
		return false;
	for (size_t i = 0; i < batch->paths.len; i++)
		batch->activities[i].stop = activity_current()->stop;
	/* Each job adds to the one map file, so no two may run at once. */
	schedule.one_at_a_time = o->policy.map_path != NULL;
	if (batch->paths.len > 1) {
		schedule.resources.memory -= o->resources.memory / MEMO_SHARE;
		batch->memo = code_memo_make(o->resources.memory / MEMO_SHARE, err);
		if (!batch->memo)
			return false;
	}
	show_progress(batch, 0);
	return schedule_run(&schedule, err);
}

bool command_batch(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct batch_run batch = { .run = run, .map.path = o->policy.map_path };
	bool ok = gather(&batch, err) && run_jobs(&batch, err);

	progress_stop();
	free(batch.activities);
	code_memo_free(batch.memo);
	map_free(&batch.map.map);
	free(batch.paths.at);
	inputs_free(&batch.inputs);
	if (!ok || batch.reported)
		return ok;
	return fail(err, ST_NOT_CAPTURE, "no capture%s was found in %s",
		    o->command == COMMAND_CHECK ? " and no GPU code" : "",
		    o->operands.len == 1 ? o->operands.at[0] : "the inputs");
}
