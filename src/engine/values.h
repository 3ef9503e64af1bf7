/* --remove argument: the values in records become zeros, and their pointers stay. */
#ifndef ENGINE_VALUES_H
#define ENGINE_VALUES_H

#include "engine/index.h"

/* Fills log->memory. It needs the cut. */
bool find_memory(const struct capture *capture, size_t process, struct log_index *log,
		 struct error *err);
/* Counts the values in those records of a batch that stay, and zeroes those that the log loses. */
bool zero_values(const struct log_index *log, struct mut_span batch, uint64_t offset,
		 struct value_tally *tally, struct error *err);
/* `later` is of records further on in the file. */
void value_tally_add(struct value_tally *sum, const struct value_tally *later);

#endif
