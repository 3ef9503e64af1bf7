#ifndef FINDINGS_AMOUNT_H
#define FINDINGS_AMOUNT_H

#include <stdint.h>

struct amount {
	uint64_t count, bytes;
};

static inline void amount_add(struct amount *amount, uint64_t bytes)
{
	amount->count++;
	amount->bytes += bytes;
}

#endif
