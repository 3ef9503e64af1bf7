/* Shares code files among threads, within the memory limit. The processes of a job store the same
 * libraries, so files of one name and size are compared, and equal ones are worked on once. */
#ifndef ENGINE_CODE_QUEUE_H
#define ENGINE_CODE_QUEUE_H

#include "engine/code_pass.h"
#include "engine/job.h"

struct queued_code {
	size_t file;
	uint64_t class;   /* equal files of different classes are worked on separately */
	bool may_be_data; /* no record calls it code, so it is passed over unless it looks the part
			   */
	/* Set by the queue: */
	const struct entry *entry;
	uint64_t cost; /* the memory that its head lets expect; 0 if it is passed over */
	bool is_twin;  /* an earlier one holds the same bytes */
	const struct queued_code *next_twin;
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
	uint64_t memory;        /* what it may hold, the file included; 0 for no bound */
	uint64_t memory_needed; /* set this to have the turn repeated with that much */
};

typedef bool code_turn_fn(struct code_turn *turn, struct error *err);
/* For a code_visitor's will_hold: fails, and asks for the turn again, if its memory is too little.
 */
bool code_turn_will_hold(struct code_turn *turn, uint64_t unpacked, struct error *err);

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
