#include "engine/process_choice.h"

#include "base/text.h"
#include "base/workers.h"
#include "capture/ending.h"

#include <inttypes.h>

struct process_choice {
	struct index *index;
	const struct policy *policy;
};

bool process_is_current(const struct index *index, size_t process)
{
	return !strstr(index->capture->processes.at[process].folder, ".prev-");
}

static bool choose_pid(struct index *index, uint64_t pid, struct error *err)
{
	size_t count = index->capture->processes.len;
	bool found = false;

	for (size_t i = 0; i < count; i++) {
		if (index->processes[i].pid == pid && process_is_current(index, i)) {
			index->processes[i].goes = false;
			found |= index->capture->processes.at[i].events != NULL;
		}
	}
	return !count || found ||
	       fail(err, ST_REFUSED,
		    "%s: has no process %" PRIu64
		    "; `hrrscrub list --processes` shows those that it has",
		    index->capture->tree.name, pid);
}

static bool survey_process(struct task task, struct error *err)
{
	const struct process_choice *c = task.context;
	const struct capture *capture = c->index->capture;
	const struct process *process = &capture->processes.at[task.index];
	struct process_index *indexed = &c->index->processes[task.index];
	struct events events;
	enum process_end end = PROCESS_KILLED;

	if (!process->events || (indexed->goes && !c->policy->cut.crashed))
		return true;
	if (!events_survey(&capture->tree, process, &events, err) ||
	    (indexed->goes && !process_end_of(&capture->tree, process, &events,
					      &c->policy->rules.limits, &end, err)))
		return false;
	indexed->goes = end == PROCESS_FINISHED;
	if (!indexed->goes)
		indexed->log.events = events;
	return true;
}

static bool check_count(const struct index *index, const struct policy *policy, size_t logs,
			struct error *err)
{
	const char *name = index->capture->tree.name;

	if (policy->cut.crashed && index->capture->processes.len && !logs)
		return fail(err, ST_REFUSED, "%s: no process crashed; all of them finished", name);
	if (logs == 1 || !(policy->cut.events.len || policy->kept_data.parts.len))
		return true;
	return fail(err, ST_REFUSED, "%s: %s needs exactly one process, and there are %s%s", name,
		    policy->cut.events.len ? "--only-events" : "--keep-data",
		    label_count(logs).text, logs ? "; name one with --process" : "");
}

bool choose_processes(struct index *index, const struct policy *policy, unsigned threads,
		      struct error *err)
{
	struct process_choice choice = { .index = index, .policy = policy };
	size_t count = index->capture->processes.len, logs = 0;

	for (size_t i = 0; i < count; i++)
		index->processes[i].goes = cut_chooses_processes(&policy->cut);
	vec_each(pid, &policy->cut.processes)
		if (!choose_pid(index, *pid, err))
			return false;
	if (!workers_run(threads, count, survey_process, NULL, &choice, err))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct process_index *process = &index->processes[i];

		logs += process->log.events.process != NULL;
		if (!process->goes && process->pid != UINT64_MAX && process_is_current(index, i) &&
		    !vec_push(&index->staying_pids, err, process->pid))
			return false;
	}
	return check_count(index, policy, logs, err);
}
