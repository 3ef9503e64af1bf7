/* A word counts as a pointer if it lies in memory that the process had at any time. So the pieces
 * of a log need no order, and a pointer to what was freed, which may be the fault, stays one. */
#include "engine/values.h"

#include "capture/address_space.h"
#include "capture/allocations.h"
#include "capture/operands.h"
#include "capture/ordered.h"
#include "capture/regions.h"

struct memory_search {
	struct log_index *log;
	struct address_space space;
};

static bool add_memory(void *context, const struct record *record, struct error *err)
{
	struct memory_search *s = context;
	struct memory_change change;

	if (!cut_keeps(&s->log->cut, record_sequence(record->bytes)))
		return true;
	return address_space_apply(&s->space, record, &change, err) &&
	       ranges_add(&s->log->memory, change.made.from, change.made.to - change.made.from,
			  err);
}

bool find_memory(const struct capture *capture, size_t process, struct log_index *log,
		 struct error *err)
{
	struct memory_search s = { .log = log };
	struct record_visitor visitor = { .each = add_memory,
					  .context = &s,
					  .omits_arguments = true };
	bool ok = log_decode_in_order(&log->events, visitor, err) &&
		  regions_segments(capture, process, &log->memory, err);

	address_space_free(&s.space);
	ranges_join(&log->memory);
	return ok;
}

struct zeroing {
	const struct log_index *log;
	struct mut_span batch;
	struct value_tally *tally;
	struct operands operands;
	struct buf original;
};

static void put_back(struct mut_span bytes, struct span original, size_t at, size_t len)
{
	mut_put(mut_from(bytes, at), span_cut(original, at, len));
}

static void zero_all_but_pointers(const struct zeroing *z, struct mut_span bytes)
{
	vec_each(argument, &z->operands.arguments)
		mut_fill(mut_range(bytes, *argument), 0);
	vec_each(stray, &z->operands.strays)
		mut_fill(mut_range(bytes, *stray), 0);
	vec_each(pointer, &z->operands.pointers) {
		if (pointer->argument == NO_ARGUMENT ||
		    !((pointer->is_declared && looks_like_address(pointer->address)) ||
		      ranges_hold(&z->log->memory, pointer->address)))
			continue;
		put_back(bytes, buf_span(&z->original), pointer->low_at, POINTER_SIZE / 2);
		put_back(bytes, buf_span(&z->original), pointer->high_at, POINTER_SIZE / 2);
	}
}

static void put_back_kept(const struct zeroing *z, struct mut_span bytes)
{
	const struct kept_data *kept = &z->log->kept_data;
	struct span original = buf_span(&z->original);
	uint64_t event = record_sequence(original);

	if (kept_of(kept, event, PART_ALL).len) {
		mut_put(bytes, original);
		return;
	}
	for (size_t i = 0; kept->parts.len && i < z->operands.arguments.len; i++) {
		struct range argument = z->operands.arguments.at[i];

		kept_copy(kept_of(kept, event, (uint32_t)i), span_range(original, argument),
			  mut_range(bytes, argument), 0);
	}
}

static bool zero_record(void *context, const struct record *record, struct error *err)
{
	struct zeroing *z = context;
	struct value_tally *tally = z->tally;
	struct mut_span bytes = mut_part(z->batch, record->bytes);

	if (!record_stays(z->log, record->bytes, record->offset) ||
	    record_is_trailer(record->bytes))
		return true;
	if (!operands_read(record, &z->operands, err))
		return false;
	tally->has_unknown_bytes |= z->operands.has_unknown_bytes;
	/* A record that is not understood is a finding already. */
	if (z->log->loses_values && z->operands.has_unknown_bytes && record->understood &&
	    !tally->first_unknown.to &&
	    (z->log->kept_data.is_everything ||
	     !kept_of(&z->log->kept_data, record_sequence(record->bytes), PART_ALL).len))
		tally->first_unknown = (struct range){ record->offset, record->offset + bytes.len };
	if (!z->operands.arguments.len && !z->operands.strays.len)
		return true;
	z->original.len = 0;
	if (!buf_append(&z->original, record->bytes, err))
		return false;
	zero_all_but_pointers(z, bytes);

	size_t values = span_differences(buf_span(&z->original), record->bytes), zeroed = values;
	tally->all += values;
	if (!z->log->loses_values) {
		mut_put(bytes, buf_span(&z->original));
		return true;
	}
	if (z->log->kept_data.parts.len || z->log->kept_data.is_everything) {
		put_back_kept(z, bytes);
		zeroed = span_differences(buf_span(&z->original), record->bytes);
	}
	if (zeroed && !tally->records++)
		tally->first_zeroed = record->offset;
	tally->zeroed += zeroed;
	tally->kept += values - zeroed;
	return true;
}

bool zero_values(const struct log_index *log, struct mut_span batch, uint64_t offset,
		 struct value_tally *tally, struct error *err)
{
	struct zeroing z = { .log = log, .batch = batch, .tally = tally };
	struct record_visitor visitor = { .each = zero_record,
					  .context = &z,
					  .omits_arguments = true };
	bool ok = !log->counts_values ||
		  records_decode(&log->events, mut_view(batch), offset, visitor, err);

	operands_free(&z.operands);
	buf_free(&z.original);
	return ok;
}

void value_tally_add(struct value_tally *sum, const struct value_tally *later)
{
	if (!sum->records)
		sum->first_zeroed = later->first_zeroed;
	if (!sum->first_unknown.to)
		sum->first_unknown = later->first_unknown;
	sum->records += later->records;
	sum->zeroed += later->zeroed;
	sum->kept += later->kept;
	sum->all += later->all;
	sum->has_unknown_bytes |= later->has_unknown_bytes;
}
