/* `list` and `compare`. */
#include "cli/run.h"

/* Neither command judges buffers, so neither searches them. */
static bool inspect(struct run *run, size_t operand, struct plan *plan_ret, struct error *err)
{
	struct job job = run_job(run, PURPOSE_CHECK, run->options->operands.at[operand]);

	run->options->policy.buffers = BUFFERS_SKIP;
	run_show_progress(run, job.input, 1, 1);
	return plan_run(&job, plan_ret, err);
}

bool command_list(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct outcome outcome = { o->operands.at[0], .error = err->text };
	struct inventory inventory = { 0 };
	struct plan plan;

	if (inspect(run, 0, &plan, err) && inventory_take(&plan, &inventory, err) &&
	    (!o->matches.len || inventory_match(&inventory, &plan, &o->matches, err)))
		outcome = (struct outcome){ outcome.input, NULL,  VERDICT_PASSES,
					    NULL,          &plan, .inventory = &inventory };
	run_record(run, &outcome);
	inventory_free(&inventory);
	plan_free(&plan);
	return true;
}

bool command_compare(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct outcome outcome = { o->operands.at[0], o->operands.at[1], .error = err->text };
	struct plan original, scrubbed = { .capture = CAPTURE_EMPTY };
	struct comparison_result result = { 0 };

	if (inspect(run, 0, &original, err) && inspect(run, 1, &scrubbed, err) &&
	    compare_captures(&original, &scrubbed, &result, err))
		outcome = (struct outcome){ outcome.input, outcome.output,
					    result.differences ? VERDICT_FINDINGS : VERDICT_PASSES,
					    .comparison = &result };
	run_record(run, &outcome);
	comparison_free(&result);
	plan_free(&original);
	plan_free(&scrubbed);
	return true;
}
