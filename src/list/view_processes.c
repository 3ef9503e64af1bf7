/* How each process ended. */
#include "base/demangle.h"
#include "capture/ending.h"
#include "list/readable.h"
#include "list/views.h"

static bool name_last_kernel(const struct lister *l, struct span name,
			     struct listed_process *listed, struct error *err)
{
	bool asked = l->request->views & VIEW_PROCESSES || l->request->policy->rules.want_values;
	struct buf plain = { 0 };

	if (!name.len || !asked)
		return true;
	if (demangle(name, &plain, err))
		listed->last_kernel = safe_copy(&l->listing->text, buf_span(&plain), err);
	buf_free(&plain);
	return listed->last_kernel != NULL;
}

static bool list_process(const struct lister *l, size_t number, struct error *err)
{
	const struct capture *capture = l->index->capture;
	const struct process *process = &capture->processes.at[number];
	const struct log_index *log = &l->index->processes[number].log;
	enum process_end end = PROCESS_KILLED;
	struct listed_process listed = {
		.name = safe_copy(&l->listing->text,
				  span_of(*process->folder ? process->folder : "."), err),
		.pid = l->index->processes[number].pid,
		.has_log = log->events.process != NULL,
		.events_version = log->events.numbering.version,
		.records = log->records,
		.last_event = log->cut.drops_records ? log->cut.last : log->events.last_sequence,
		.last_launch = log->last_launch,
	};
	bool ok = listed.name && name_last_kernel(l, log->last_kernel, &listed, err) &&
		  process_end_of(&capture->tree, process, &log->events,
				 &l->request->policy->rules.limits, &end, err);

	listed.end = process_end_name(end);
	if (log->events.tail == TAIL_CORRUPT)
		l->unreadable[index_file(l->index, process->events)] = true;
	return ok && vec_push(&l->listing->processes, err, listed);
}

bool list_processes(const struct lister *l, struct error *err)
{
	for (size_t i = 0; i < l->index->capture->processes.len; i++)
		if (!list_process(l, i, err))
			return false;
	return true;
}
