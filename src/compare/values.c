/* Each byte of an argument, and of a structure's padding, is zero, unless it is of a pointer or
 * --keep-data names it. */
#include "capture/address_space.h"
#include "capture/allocations.h"
#include "capture/ordered.h"
#include "capture/regions.h"
#include "compare/given_up.h"

struct memory_walk {
	struct process_pair *process;
	struct address_space space;
};

static bool note_memory(void *context, const struct record *record, struct error *err)
{
	struct memory_walk *w = context;
	struct memory_change change = { 0 };

	if (process_keeps(w->process, record_sequence(record->bytes)) &&
	    !address_space_apply(&w->space, record, &change, err))
		return false;
	return !change.made.to || vec_push(&w->process->memory, err, change.made);
}

bool learn_memory(const struct session *s, struct process_pair *process, struct error *err)
{
	struct memory_walk w = { .process = process };
	struct record_visitor visitor = { .each = note_memory,
					  .context = &w,
					  .omits_arguments = true };

	if (!rules_allow(&s->policy->rules, on_request(KIND_ARGUMENT)))
		return true;

	bool ok = log_decode_in_order(&process->events, visitor, err) &&
		  regions_segments(s->old, (size_t)(process - s->processes), &process->memory, err);
	address_space_free(&w.space);
	ranges_join(&process->memory);
	return ok;
}

static void mark_argument(struct mut_span stays, struct kept_parts kept)
{
	mut_fill(stays, false);
	vec_each(part, &kept)
		for (size_t at = part->bytes.from; at < min_size(part->bytes.to, stays.len); at++)
			stays.data[at] = true;
}

bool expect_zeros(struct value_walk *w, const struct session *s, const struct process_pair *process,
		  struct mut_span record, struct error *err)
{
	const struct kept_data *kept = &s->policy->kept_data;
	uint64_t event = record_sequence(mut_view(record));

	if (!rules_allow(&s->policy->rules, on_request(KIND_ARGUMENT)) ||
	    kept_of(kept, event, PART_ALL).len)
		return true;
	w->record.omits_arguments = true;
	if (!record_parse(&process->events.numbering, mut_view(record), &w->record, err) ||
	    !operands_read(&w->record, &w->operands, err) || !buf_reset(&w->stays, record.len, err))
		return false;

	struct mut_span stays = buf_mut(&w->stays);
	mut_fill(stays, true);
	vec_each(stray, &w->operands.strays)
		mut_fill(mut_range(stays, *stray), false);
	for (size_t i = 0; i < w->operands.arguments.len; i++)
		mark_argument(mut_range(stays, w->operands.arguments.at[i]),
			      kept_of(kept, event, (uint32_t)i));
	vec_each(pointer, &w->operands.pointers) {
		if (ranges_hold(&process->memory, pointer->address) ||
		    (pointer->is_declared && looks_like_address(pointer->address))) {
			mut_fill(mut_cut(stays, pointer->low_at, HALF_POINTER), true);
			mut_fill(mut_cut(stays, pointer->high_at, HALF_POINTER), true);
		}
	}
	for (size_t at = 0; at < record.len; at++)
		record.data[at] = stays.data[at] ? record.data[at] : 0;
	return true;
}

void value_walk_free(struct value_walk *w)
{
	record_free(&w->record);
	operands_free(&w->operands);
	buf_free(&w->stays);
}
