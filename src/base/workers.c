#include "base/workers.h"

#include "base/activity.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#define STACK_SIZE (1 << 20)

struct crew {
	task_fn *run;
	void (*retire)(struct task);
	void *context;
	struct activity *activity;
	size_t count;
	atomic_size_t next_task;
	atomic_uint next_worker;
	pthread_mutex_t lock; /* guards the two below */
	size_t failed_task;
	struct error *err;
};

static void *work(void *argument)
{
	struct crew *crew = argument;
	struct task task = { .context = crew->context, .worker = crew->next_worker++ };
	struct error err = { 0 };

	activity_enter(crew->activity);
	while ((task.index = crew->next_task++) < crew->count) {
		if (activity_continue(&err) && crew->run(task, &err))
			continue;
		crew->next_task = crew->count;
		pthread_mutex_lock(&crew->lock);
		if (task.index < crew->failed_task) {
			crew->failed_task = task.index;
			*crew->err = err;
		}
		pthread_mutex_unlock(&crew->lock);
	}
	if (crew->retire)
		crew->retire(task);
	return NULL;
}

bool workers_run(unsigned threads, size_t count, task_fn *run, void (*retire)(struct task),
		 void *context, struct error *err)
{
	struct crew crew = { .run = run,
			     .retire = retire,
			     .context = context,
			     .activity = activity_current(),
			     .count = count,
			     .lock = PTHREAD_MUTEX_INITIALIZER,
			     .failed_task = SIZE_MAX,
			     .err = err };
	pthread_t helpers[WORKERS_MAX];
	pthread_attr_t attributes;
	size_t started = 0;

	/* A thread that cannot start only makes the job slower. */
	if (pthread_attr_init(&attributes) == 0) {
		pthread_attr_setstacksize(&attributes, STACK_SIZE);
		while (started + 1 < threads && started + 1 < count &&
		       pthread_create(&helpers[started], &attributes, work, &crew) == 0)
			started++;
		pthread_attr_destroy(&attributes);
	}
	work(&crew);
	while (started)
		pthread_join(helpers[--started], NULL);
	return crew.failed_task == SIZE_MAX;
}
