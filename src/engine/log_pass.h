/* One reading of all logs, on several threads, that serves several readers at once. */
#ifndef ENGINE_LOG_PASS_H
#define ENGINE_LOG_PASS_H

#include "engine/index.h"

/* A run of whole records that one thread reads, or the tail of a log if that stays. */
struct log_piece {
	size_t process, number;
	bool is_tail, is_last; /* of its log */
	unsigned worker;
	struct value_tally values; /* only the first reader's */
	void *state;               /* the reader's own for this piece; it starts zeroed */
};

struct log_reader {
	void *context;
	size_t state_size;
	/* These run on a worker. The values that the policy removes are zeros already. Later
	 * readers see what an earlier one changes in a batch. */
	bool (*batch)(void *context, const struct log_piece *piece, struct mut_span batch,
		      uint64_t offset, struct error *err);
	bool (*tail)(void *context, const struct log_piece *piece, struct error *err); /* or NULL */
	/* Once all is read, this gets each piece in the order of the files. */
	bool (*gather)(void *context, const struct log_piece *piece, struct error *err);
	void (*free_state)(void *state);
	const struct log_reader *next; /* may be NULL */
};

/* The index must have the framing and the cut of each log. */
bool logs_read(const struct index *index, unsigned threads, const struct log_reader *readers,
	       struct error *err);

#endif
