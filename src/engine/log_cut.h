/* Which records of a log stay under --until and --only-events. */
#ifndef ENGINE_LOG_CUT_H
#define ENGINE_LOG_CUT_H

#include "base/number_list.h"
#include "capture/events.h"
#include "engine/job.h"

struct log_cut {
	bool drops_records;          /* if not, all stay, and the rest of this is empty */
	struct counted_numbers kept; /* their sequence numbers */
	bool renumbers;              /* each gets its place among those */
	bool extended; /* past the number that --until asks for, to the end of a stream capture */
	uint64_t last; /* the last sequence number that stays */
};

/* `cut_ret` starts zeroed, and needs log_cut_free either way. */
bool log_cut_find(const struct events *events, const struct policy *policy,
		  struct resources resources, struct log_cut *cut_ret, struct error *err);
void log_cut_free(struct log_cut *cut);

/* The event_chooser that `compare` asks for. `job` is a struct job. */
bool events_kept_by(const void *job, const struct events *events, struct ranges *kept_ret,
		    struct error *err);

static inline bool cut_keeps(const struct log_cut *cut, uint64_t event)
{
	return !cut->drops_records || ranges_hold(&cut->kept.ranges, event);
}

/* The number in the result of an event that stays. */
static inline uint64_t cut_number_of(const struct log_cut *cut, uint64_t event)
{
	return cut->renumbers ? counted_place_of(&cut->kept, event) : event;
}

/* Fails, naming `option` and the events that the log has, unless `event` lies among those. */
bool require_event(const struct events *events, const char *option, uint64_t event,
		   struct error *err);

#endif
