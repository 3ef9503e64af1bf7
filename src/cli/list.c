/* The `list` command. */
#include "list/list.h"
#include "cli/run.h"

static unsigned views_asked_for(const struct options *o)
{
	unsigned views = (o->given[OPT_KERNELS] ? VIEW_KERNELS : 0) |
			 (o->given[OPT_STRINGS] ? VIEW_STRINGS : 0) |
			 (o->given[OPT_BUFFER_VIEW] ? VIEW_BUFFERS : 0) |
			 (o->given[OPT_PROCESSES] ? VIEW_PROCESSES : 0) |
			 (o->given[OPT_EVENTS] ? VIEW_EVENTS : 0) |
			 (o->given[OPT_ADDRESS] ? VIEW_ADDRESS : 0);

	return !views || o->matches.len ? views | VIEW_IMAGES : views;
}

bool command_list(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct job job = run_job(run, PURPOSE_CHECK, o->operands.at[0]);
	struct list_request request = { .views = views_asked_for(o),
					.policy = job.policy,
					.resources = job.resources,
					.excepts = o->excepts,
					.matches = o->matches,
					.address = o->address };
	struct result result = { .input = job.input, .error = err->text };
	struct listed_input listed;

	run_show_progress(run, job.activity, job.input, 1, 1);
	if (listed_input_take(&job, &request, &listed, err))
		result = (struct result){ .input = job.input,
					  .verdict = VERDICT_PASSES,
					  .listing = &listed.listing };
	run_report(run, &result);
	*err = listed.events.failure;
	listed_input_free(&listed);
	return err->status == ST_OK;
}
