/* The allocations that ever held an address, or else the one that lay nearest. */
#include "capture/address_space.h"
#include "capture/ordered.h"
#include "list/views.h"

struct address_search {
	const struct log_index *log;
	struct listing *listing;
	size_t first; /* of this process's allocations in the listing */
	struct listed_allocation nearest;
	uint64_t distance;
	struct address_space memory;
};

static uint64_t distance_of(struct range addresses, uint64_t address)
{
	if (address < addresses.from)
		return addresses.from - address;
	return address < addresses.to ? 0 : address - addresses.to + 1;
}

static int by_maker(const void *a, const void *b)
{
	return order_of(((const struct listed_allocation *)a)->made_by,
			((const struct listed_allocation *)b)->made_by);
}

static void note_end(struct address_search *s, uint64_t made_by, uint64_t event)
{
	size_t count = s->listing->allocations.len - s->first;

	if (s->nearest.made_by == made_by)
		s->nearest.freed_by = event;
	if (!count)
		return;

	struct listed_allocation *holders = &s->listing->allocations.at[s->first];
	size_t i = first_from(&(struct listed_allocation){ .made_by = made_by }, holders, count,
			      sizeof *holders, by_maker);
	if (i < count && holders[i].made_by == made_by)
		holders[i].freed_by = event;
}

static bool search_record(void *context, const struct record *record, struct error *err)
{
	struct address_search *s = context;
	uint64_t event = record_sequence(record->bytes);
	struct memory_change change;

	if (!cut_keeps(&s->log->cut, event))
		return true;
	if (!address_space_apply(&s->memory, record, &change, err))
		return false;
	if (change.ended != NO_EVENT)
		note_end(s, change.ended, event);

	uint64_t distance = distance_of(change.made, s->listing->address);
	if (!change.made.to || distance > s->distance)
		return true;
	s->distance = distance;
	s->nearest.addresses = change.made;
	s->nearest.made_by = event;
	s->nearest.freed_by = NO_NUMBER;
	return distance || vec_push(&s->listing->allocations, err, s->nearest);
}

bool list_allocations(const struct log_index *log, size_t process, struct listing *listing,
		      struct error *err)
{
	struct address_search s = { .log = log,
				    .listing = listing,
				    .first = listing->allocations.len,
				    .nearest = { .process = process, .made_by = NO_NUMBER },
				    .distance = UINT64_MAX };
	struct record_visitor visitor = { .each = search_record,
					  .context = &s,
					  .omits_arguments = true };
	bool ok = log_decode_in_order(&log->events, visitor, err);

	address_space_free(&s.memory);
	return ok && (!s.distance || s.nearest.made_by == NO_NUMBER ||
		      vec_push(&listing->allocations, err, s.nearest));
}
