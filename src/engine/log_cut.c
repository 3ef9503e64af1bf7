#include "engine/log_cut.h"

#include "engine/closure/closure.h"
#include "engine/stream_captures.h"

#include <inttypes.h>

bool require_event(const struct events *events, const char *option, uint64_t event,
		   struct error *err)
{
	bool is_early = event < events->first_sequence;

	if (!events->records)
		error_set(err, ST_REFUSED, "%s: there is no event %" PRIu64 "; the log is empty",
			  option, event);
	else if (is_early || event > events->last_sequence)
		error_set(err, ST_REFUSED, "%s: there is no event %" PRIu64 "; the %s is %" PRIu64,
			  option, event, is_early ? "first" : "last",
			  is_early ? events->first_sequence : events->last_sequence);
	else
		return true;
	return tree_blame(events->tree, events->process->events, err);
}

static bool place_end(const struct events *events, const struct cut *wanted, struct log_cut *cut,
		      struct error *err)
{
	if (!wanted->has_until || !events->records || events->last_sequence <= wanted->until)
		return true;
	if (!first_place_to_end(events, wanted->until, &cut->last, err))
		return false;
	cut->drops_records = cut->last < events->last_sequence;
	cut->extended = cut->last > wanted->until;
	return true;
}

static bool choose_events(const struct events *events, const struct policy *policy,
			  struct resources resources, struct log_cut *cut, struct error *err)
{
	const struct ranges *chosen = &policy->cut.events;
	uint64_t last_chosen = chosen->at[chosen->len - 1].to - 1;
	struct closure_request request = { .events = events,
					   .chosen = chosen,
					   .last = cut->drops_records ? cut->last : NO_EVENT - 1,
					   .limits = &policy->rules.limits,
					   .resources = resources };

	if (!require_event(events, "--only-events", chosen->at[0].from, err) ||
	    !require_event(events, "--only-events", last_chosen, err))
		return false;
	if (last_chosen > request.last)
		return fail(err, ST_REFUSED,
			    "--only-events: event %" PRIu64 " lies behind --until %" PRIu64,
			    last_chosen, policy->cut.until);
	if (!closure_find(&request, &cut->kept.ranges, err) ||
	    !counted_numbers_finish(&cut->kept, err))
		return false;
	cut->last = counted_member_at(&cut->kept, cut->kept.count - 1);
	cut->extended = false;
	/* A log that is all chosen, and numbered from 0, stays as it is. */
	cut->drops_records = cut->renumbers =
		cut->kept.count != events->records || cut->last + 1 != cut->kept.count;
	return true;
}

bool log_cut_find(const struct events *events, const struct policy *policy,
		  struct resources resources, struct log_cut *cut_ret, struct error *err)
{
	if (!place_end(events, &policy->cut, cut_ret, err))
		return false;
	if (policy->cut.events.len)
		return choose_events(events, policy, resources, cut_ret, err);
	return !cut_ret->drops_records ||
	       ranges_add(&cut_ret->kept.ranges, 0, cut_ret->last + 1, err);
}

bool events_kept_by(const void *job, const struct events *events, struct ranges *kept_ret,
		    struct error *err)
{
	const struct job *asking = job;
	struct log_cut cut = { 0 };
	bool ok = log_cut_find(events, asking->policy, asking->resources, &cut, err);

	*kept_ret = cut.kept.ranges;
	cut.kept.ranges = (struct ranges){ 0 };
	log_cut_free(&cut);
	return ok;
}

void log_cut_free(struct log_cut *cut)
{
	counted_numbers_free(&cut->kept);
}
