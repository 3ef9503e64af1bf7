#include "reduce/candidate.h"

/* A policy can name no higher number. */
#define EVENTS_MOST ((uint64_t)1e18)

bool candidate_of_log(const struct events *events, struct candidate *whole_ret, struct error *err)
{
	*whole_ret = (struct candidate){ 0 };
	if (events->last_sequence >= EVENTS_MOST) {
		error_set(err, ST_REFUSED, "a sequence number is corrupt");
		return tree_blame(events->tree, events->process->events, err);
	}
	return vec_push(&whole_ret->events.ranges, err,
			(struct range){ events->first_sequence, events->last_sequence + 1 }) &&
	       counted_numbers_finish(&whole_ret->events, err);
}

uint64_t candidate_last_event(const struct candidate *candidate)
{
	return counted_member_at(&candidate->events, candidate->events.count - 1);
}

uint64_t candidate_own_number(const struct candidate *candidate, uint64_t event)
{
	return candidate->is_renumbered ? counted_place_of(&candidate->events, event) : event;
}

uint64_t candidate_input_number(const struct candidate *candidate, uint64_t own_number)
{
	if (!candidate->is_renumbered)
		return ranges_hold(&candidate->events.ranges, own_number) ? own_number : NO_EVENT;
	return own_number < candidate->events.count
		       ? counted_member_at(&candidate->events, own_number)
		       : NO_EVENT;
}

static bool derive_events(const struct candidate *base, const struct log_cut *cut,
			  struct ranges *events, struct error *err)
{
	if (cut->renumbers) {
		vec_each(kept, &cut->kept.ranges)
			for (uint64_t number = kept->from; number < kept->to; number++)
				if (!number_list_append(events,
							candidate_input_number(base, number), err))
					return false;
		return true;
	}

	uint64_t last = cut->drops_records ? candidate_input_number(base, cut->last)
					   : candidate_last_event(base);
	vec_each(range, &base->events.ranges)
		if (last != NO_EVENT && range->from <= last &&
		    !ranges_add(events, range->from, min_size(range->to, last + 1) - range->from,
				err))
			return false;
	return events->len || fail(err, ST_REFUSED, "--until leaves no event");
}

bool candidate_derive(const struct candidate *base, const struct change *change,
		      const struct log_cut *cut, struct candidate *next_ret, struct error *err)
{
	const struct kept_data *data = change->data ? change->data : &base->data;
	struct candidate *next = next_ret;

	*next = (struct candidate){ .is_renumbered = base->is_renumbered || cut->renumbers,
				    .removed = base->removed | change->removes,
				    .keep_below =
					    change->data ? change->keep_below : base->keep_below };
	if (!derive_events(base, cut, &next->events.ranges, err) ||
	    !counted_numbers_finish(&next->events, err))
		return false;
	vec_each(part, &data->parts)
		if (ranges_hold(&next->events.ranges, part->event) &&
		    !vec_push(&next->data.parts, err, *part))
			return false;
	return true;
}

void candidate_free(struct candidate *candidate)
{
	counted_numbers_free(&candidate->events);
	free(candidate->data.parts.at);
	*candidate = (struct candidate){ 0 };
}

struct digest candidate_digest(const struct candidate *candidate)
{
	const struct ranges *events = &candidate->events.ranges;
	uint64_t facts[] = { candidate->removed, candidate->keep_below };
	struct digest digest = digest_of(SPAN_OF_OBJECT(facts));

	digest_add(&digest,
		   (struct span){ (const uint8_t *)events->at, events->len * sizeof *events->at });
	vec_each(part, &candidate->data.parts) {
		uint64_t kept[] = { part->event, part->part, part->bytes.from, part->bytes.to };

		digest_add(&digest, SPAN_OF_OBJECT(kept));
	}
	return digest;
}

/* The events and the data, as `numbering` numbers them. Each may be NULL. */
static bool put_choices(const struct candidate *numbering, const struct ranges *events,
			const struct kept_data *data, struct policy *policy, struct error *err)
{
	for (size_t i = 0; events && i < events->len; i++)
		if (!ranges_add(&policy->cut.events,
				candidate_own_number(numbering, events->at[i].from),
				events->at[i].to - events->at[i].from, err))
			return false;
	for (size_t i = 0; data && i < data->parts.len; i++) {
		struct kept_part part = data->parts.at[i];

		part.event = candidate_own_number(numbering, part.event);
		if (!vec_push(&policy->kept_data.parts, err, part))
			return false;
	}
	return true;
}

/* What the files of `base` lack already need not be removed again. But unused code goes with the
 * last launch that needs it. */
bool change_to_policy(const struct candidate *base, const struct change *change,
		      struct policy *policy, struct error *err)
{
	kind_set again = KIND_BIT(KIND_UNUSED) | (change->data ? KINDS_OF_DATA : 0);

	policy->rules.remove &= ~KINDS_OF_CHOICE;
	policy->rules.remove |= change->removes | (base->removed & again);
	policy->keep_buffers_below = change->keep_below;
	policy->cut.has_until = change->has_until;
	policy->cut.until = change->has_until ? candidate_own_number(base, change->until) : 0;
	return put_choices(base, change->events, change->data, policy, err);
}

/* Without --until, each allocation would bring back its free from behind the fault. */
bool candidate_to_policy(const struct candidate *candidate, const struct candidate *whole,
			 struct policy *policy, struct error *err)
{
	policy->rules.remove &= ~KINDS_OF_CHOICE;
	policy->rules.remove |= candidate->removed;
	policy->keep_buffers_below = candidate->keep_below;
	policy->cut.until = candidate_last_event(candidate);
	policy->cut.has_until = policy->cut.until < candidate_last_event(whole);
	policy->cut.events.len = policy->kept_data.parts.len = 0;
	return put_choices(whole, candidate->is_renumbered ? &candidate->events.ranges : NULL,
			   &candidate->data, policy, err);
}
