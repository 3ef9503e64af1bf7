/* What --remove argument and --remove timing must make of a record. */
#ifndef COMPARE_GIVEN_UP_H
#define COMPARE_GIVEN_UP_H

#include "capture/operands.h"
#include "compare/session.h"

/* One thread's memory; valid when zeroed. */
struct value_walk {
	struct record record;
	struct operands operands;
	struct buf stays; /* for each byte of the record */
};

/* These fill in process->memory and process->times, if the options call for them. */
bool learn_memory(const struct session *s, struct process_pair *process, struct error *err);
bool learn_times(const struct session *s, struct process_pair *process, struct error *err);

/* Zeroes in a record of the original what must be zeros in the result. */
bool expect_zeros(struct value_walk *w, const struct session *s, const struct process_pair *process,
		  struct mut_span record, struct error *err);
uint64_t expected_time(const struct process_pair *process, uint64_t time);
void value_walk_free(struct value_walk *w);

#endif
