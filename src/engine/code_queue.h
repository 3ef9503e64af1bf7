/* Shares code files among threads, within the memory limit. The processes of a job store the same
 * libraries, so files of one name and size are compared, and equal ones are worked on once. */
#ifndef ENGINE_CODE_QUEUE_H
#define ENGINE_CODE_QUEUE_H

#include "engine/code_pass.h"
#include "engine/job.h"

struct queued_code {
	size_t file;
	uint64_t class;   /* equal files of different classes are worked on separately */
	bool may_be_data; /* no record calls it code, so it is read only if it starts like code */
	/* Set by the queue: */
	const struct entry *entry;
	uint64_t cost;  /* the memory that it needs, by its first bytes; 0 if it is passed over */
	bool is_repeat; /* an earlier one holds the same bytes */
	const struct queued_code *next_equal;
};

struct code_queue {
	struct queued_code *at;
	size_t len, cap;
};

/* One distinct file, loaded. */
struct code_turn {
	void *context;
	unsigned worker;
	const struct queued_code *first; /* of the files that hold these bytes */
	struct buf *bytes;               /* may be changed */
	struct code_scratch *scratch;
};

/* It walks the code with turn->scratch->walk. If that fails for lack of room, the turn is repeated
 * with more, so it must leave nothing half done. */
typedef bool code_turn_fn(struct code_turn *turn, struct error *err);

struct code_work {
	const struct tree *tree;
	const struct limits *limits;
	struct resources resources;
	const char *phase; /* for the progress line; a string literal */
	code_turn_fn *each;
	void *context;
};

/* Reorders the queue. Errors name the file. */
bool code_queue_run(struct code_queue *queue, const struct code_work *work, struct error *err);

#endif
