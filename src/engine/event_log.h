/* One pass over a process's events.bin, shared by inspecting it and rewriting it. */
#ifndef ENGINE_EVENT_LOG_H
#define ENGINE_EVENT_LOG_H

#include "capture/hash_net.h"
#include "engine/records.h"
#include "engine/steps.h"

struct log_pass {
	struct plan *plan;
	struct process_plan *process;
	const struct events *events;
	struct workspace work;
	struct inspection ins;
	struct hash_net net;
	struct record record;
	bool in_tail;
	/* Called on each parsed record, and on a tail that stays as if it were one. */
	bool (*each)(struct log_pass *pass, uint64_t offset);
	/* Called on each run of bytes that stays, after `each`. May be NULL. */
	chunk_fn *emit;
	void *context;
};

struct log_pass log_pass_start(struct plan *plan, size_t process);
/* The caller has set `ins` and `each`. Frees the pass. */
bool log_pass_run(struct log_pass *pass, struct error *err);
/* What the rules make of the bytes after the last whole record. */
struct sighting tail_sighting(const struct events *events);
bool tail_stays(const struct plan *plan, const struct events *events);
/* The next hash from `from` on that stands in no hash field, or the record's length. */
size_t next_stray(const struct log_pass *pass, size_t from);

#endif
