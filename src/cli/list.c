/* `list`. */
#include "cli/run.h"

bool command_list(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct job job = run_job(run, PURPOSE_CHECK, o->operands.at[0]);
	struct outcome outcome = { .input = job.input, .error = err->text };
	struct inventory inventory = { 0 };
	struct plan plan;

	run->options->policy.buffers = BUFFERS_SKIP;
	run_show_progress(run, job.input, 1, 1);
	if (plan_run(&job, &plan, err) && inventory_take(&plan, &inventory, err) &&
	    (!o->matches.len || inventory_match(&inventory, &plan, &o->matches, err)))
		outcome = (struct outcome){ .input = job.input,
					    .verdict = VERDICT_PASSES,
					    .plan = &plan,
					    .inventory = &inventory };
	run_record(run, &outcome);
	inventory_free(&inventory);
	plan_free(&plan);
	return true;
}
