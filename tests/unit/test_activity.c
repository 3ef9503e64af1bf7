/* Two jobs at once, each on threads of its own. */
#include "base/activity.h"
#include "base/workers.h"
#include "unit.h"

enum { JOBS = 2, STEPS = 100 };

struct test_job {
	struct activity activity;
	atomic_int stop;
	uint64_t step_bytes;
	bool finished;
	struct error err;
};

static bool step(struct task task, struct error *err)
{
	const struct test_job *job = task.context;

	(void)err;
	activity_advance(job->step_bytes);
	return true;
}

static bool run_job(struct task task, struct error *err)
{
	struct test_job *job = (struct test_job *)task.context + task.index;
	struct activity *outer = activity_enter(&job->activity);

	(void)err;
	activity_begin("stepping", STEPS * job->step_bytes);
	job->finished = workers_run(3, STEPS, step, NULL, job, &job->err);
	activity_enter(outer);
	return true;
}

static void run_jobs(struct test_job *jobs)
{
	struct error err;

	for (size_t i = 0; i < JOBS; i++)
		jobs[i].activity.stop = &jobs[i].stop;
	ck_assert(workers_run(JOBS, JOBS, run_job, NULL, jobs, &err));
}

START_TEST(each_job_counts_its_own_progress)
{
	struct test_job jobs[JOBS] = { { .step_bytes = 1 }, { .step_bytes = 7 } };

	run_jobs(jobs);
	ck_assert_uint_eq(jobs[0].activity.done, 100);
	ck_assert_uint_eq(jobs[1].activity.done, 700);
}
END_TEST

START_TEST(stopping_one_job_leaves_the_other)
{
	struct test_job jobs[JOBS] = { { .step_bytes = 1, .stop = 1 }, { .step_bytes = 1 } };

	run_jobs(jobs);
	ck_assert(!jobs[0].finished);
	ck_assert_str_eq(jobs[0].err.text, "interrupted");
	ck_assert_uint_eq(jobs[0].activity.done, 0);
	ck_assert(jobs[1].finished);
}
END_TEST

void add_activity_tests(TCase *tests)
{
	tcase_add_test(tests, each_job_counts_its_own_progress);
	tcase_add_test(tests, stopping_one_job_leaves_the_other);
}
