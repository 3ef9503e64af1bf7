#include "cli/finished_job.h"

#include "list/list.h"

static bool shows_inventories(const struct options *o)
{
	bool has_page = o->format == FORMAT_HTML;

	vec_each(request, &o->reports)
		has_page |= request->format == FORMAT_HTML;
	return has_page && o->given[OPT_SHOW_VALUES];
}

static bool take_inventories(void *observer, const struct index *index, struct error *err)
{
	struct finished_job *finished = observer;
	const struct job *job = &finished->run.job;
	struct list_request request = { .views = VIEWS_OF_PAGE,
					.policy = job->policy,
					.resources = job->resources };

	listing_free(&finished->inventories);
	return listing_take(index, &request, &finished->inventories, err);
}

bool job_finish(const struct options *options, const struct job *job,
		struct finished_job *finished_ret, struct error *err)
{
	struct job observed = *job;

	*finished_ret = FINISHED_JOB_EMPTY;
	if (shows_inventories(options)) {
		observed.observe = take_inventories;
		observed.observer = finished_ret;
	}
	if (!engine_run(&observed, &finished_ret->run, err))
		return false;
	if (finished_ret->inventories.views)
		finished_ret->run.result.inventories = &finished_ret->inventories;
	return true;
}

void finished_job_free(struct finished_job *finished)
{
	listing_free(&finished->inventories);
	job_run_free(&finished->run);
}
