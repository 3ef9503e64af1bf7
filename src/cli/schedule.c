#include "cli/schedule.h"

#include "base/activity.h"
#include "base/budget.h"
#include "base/workers.h"
#include "store/folder.h"

#include <sys/resource.h>

/* An input larger than this keeps all threads busy by itself, and so runs alone. */
#define SMALL_BYTES (16 * MIB)
#define SMALL_FILES 1000
#define GROUP_MOST 256
/* What a job needs beside its code files, also while it waits to be reported. */
#define JOB_MEMORY (32 * MIB)
#define JOB_FILES 32

struct member {
	const char *resolved;
	struct stat st;
	void *outcome;
};

/* Consecutive jobs that run side by side: their inputs are small, and do not overlap. */
struct group {
	const struct schedule *schedule;
	size_t first, count;
	struct member members[GROUP_MOST];
	struct resources each; /* one job's share */
	unsigned lanes;        /* how many jobs run at once */

	pthread_mutex_t lock; /* guards the outcomes, and all below */
	pthread_cond_t reported_more;
	size_t started, reported;
	bool failed;
	struct error *err;
};

/* Two jobs on one capture cannot run at once, since each locks it. */
static bool overlap(const struct member *a, const struct member *b)
{
	return (a->st.st_dev == b->st.st_dev && a->st.st_ino == b->st.st_ino) ||
	       path_within(a->resolved, span_of(b->resolved)) ||
	       path_within(b->resolved, span_of(a->resolved));
}

/* An input that cannot be examined runs alone, and its own job reports the error. */
static bool may_join(struct group *group, const char *path, struct arena *text)
{
	struct member *new = &group->members[group->count];
	struct error ignored;

	if (strcmp(path, "-") == 0 || stat(path, &new->st) != 0)
		return false;
	new->resolved = path_resolve(text, path, &ignored);
	if (!new->resolved)
		return false;
	for (size_t i = 0; i < group->count; i++)
		if (overlap(&group->members[i], new))
			return false;
	if (S_ISDIR(new->st.st_mode))
		return folder_is_within(new->resolved, SMALL_FILES, SMALL_BYTES);
	return S_ISREG(new->st.st_mode) && (uint64_t) new->st.st_size <= SMALL_BYTES;
}

static unsigned lanes_most(const struct schedule *schedule)
{
	struct rlimit files = { .rlim_cur = RLIM_INFINITY };

	if (schedule->one_at_a_time)
		return 1;
	(void)getrlimit(RLIMIT_NOFILE, &files);

	size_t fitting =
		min_size(schedule->resources.memory / 2 / JOB_MEMORY, files.rlim_cur / JOB_FILES);
	return (unsigned)max_size(1, min_size(schedule->resources.threads, fitting));
}

static void form_group(struct group *group)
{
	const struct schedule *schedule = group->schedule;
	size_t most = min_size(GROUP_MOST, schedule->paths->len - group->first);
	/* The batch's first job runs alone, so that the others can reuse its scrubbed code. */
	unsigned lanes = group->first ? lanes_most(schedule) : 1;
	struct arena text = { 0 };

	while (lanes > 1 && most > 1 && group->count < most && !activity_interrupted() &&
	       may_join(group, schedule->paths->at[group->first + group->count], &text))
		group->count++;
	arena_free(&text);
	group->count = max_size(group->count, 1);
	group->lanes = (unsigned)min_size(lanes, group->count);
	group->each = schedule->resources;
	group->each.threads /= group->lanes;
	group->each.memory /= group->lanes;
}

static void note_failure(struct group *group, const struct error *err)
{
	if (!group->failed)
		*group->err = *err;
	group->failed = true;
}

/* Waits while too many jobs are unreported, since each holds memory and open files. */
static bool take_next(struct group *group, size_t *index_ret)
{
	struct error err;

	while (!group->failed && group->started >= group->reported + 2 * (size_t)group->lanes)
		pthread_cond_wait(&group->reported_more, &group->lock);
	if (group->started < group->count && !activity_continue(&err))
		note_failure(group, &err);
	if (group->failed || group->started == group->count)
		return false;
	*index_ret = group->started++;
	return true;
}

static void report_next(struct group *group)
{
	const struct schedule *schedule = group->schedule;
	size_t index = group->reported++;
	void *outcome = group->members[index].outcome;
	struct error err;

	if (outcome && !schedule->report(schedule->context, group->first + index, outcome, &err))
		note_failure(group, &err);
}

static bool run_lane(struct task task, struct error *err)
{
	struct group *group = task.context;
	const struct schedule *schedule = group->schedule;
	size_t index;

	pthread_mutex_lock(&group->lock);
	while (take_next(group, &index)) {
		pthread_mutex_unlock(&group->lock);

		void *outcome =
			schedule->work(schedule->context, group->first + index, group->each, err);
		pthread_mutex_lock(&group->lock);
		group->members[index].outcome = outcome;
		if (!outcome)
			note_failure(group, err);
		while (group->reported < group->started && group->members[group->reported].outcome)
			report_next(group);
		pthread_cond_broadcast(&group->reported_more);
	}
	pthread_mutex_unlock(&group->lock);
	return true;
}

bool schedule_run(const struct schedule *schedule, struct error *err)
{
	for (size_t next = 0; next < schedule->paths->len;) {
		struct budget shared = BUDGET_OF(schedule->resources.memory / 2);
		struct group group = { .schedule = schedule,
				       .first = next,
				       .lock = PTHREAD_MUTEX_INITIALIZER,
				       .reported_more = PTHREAD_COND_INITIALIZER,
				       .err = err };

		form_group(&group);
		if (group.lanes > 1)
			group.each.budget = &shared;

		bool ok = workers_run(group.lanes, group.lanes, run_lane, NULL, &group, err);
		while (group.reported < group.started)
			report_next(&group);
		if (!ok || group.failed)
			return false;
		next += group.count;
	}
	return true;
}
