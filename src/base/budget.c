#include "base/budget.h"

void budget_take(struct budget *budget, uint64_t bytes)
{
	pthread_mutex_lock(&budget->lock);
	budget->waiting++;
	while (budget->taken && budget->taken + bytes > budget->limit)
		pthread_cond_wait(&budget->freed, &budget->lock);
	budget->waiting--;
	budget->taken += bytes;
	pthread_mutex_unlock(&budget->lock);
}

void budget_give(struct budget *budget, uint64_t bytes)
{
	pthread_mutex_lock(&budget->lock);
	budget->taken -= bytes;
	pthread_cond_broadcast(&budget->freed);
	pthread_mutex_unlock(&budget->lock);
}

bool budget_is_wanted(struct budget *budget)
{
	pthread_mutex_lock(&budget->lock);
	bool wanted = budget->waiting > 0;
	pthread_mutex_unlock(&budget->lock);
	return wanted;
}
