/* Holds threads back so that the files they work on fit in memory together. */
#ifndef BASE_BUDGET_H
#define BASE_BUDGET_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct budget {
	uint64_t limit, taken;
	unsigned waiting;
	pthread_mutex_t lock;
	pthread_cond_t freed;
};

#define BUDGET_OF(limit) \
	{ \
		limit, 0, 0, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER \
	}

/* Waits for room. More than the whole limit is granted once nothing else is taken. */
void budget_take(struct budget *budget, uint64_t bytes);
void budget_give(struct budget *budget, uint64_t bytes);
/* Whether a thread is waiting in budget_take. */
bool budget_is_wanted(struct budget *budget);

#endif
