#include "engine/timeline.h"

#include "capture/regions.h"

bool timeline_add(struct timeline *timeline, int64_t time, struct error *err)
{
	return time <= 0 || vec_push(timeline, err, time);
}

bool timeline_add_regions(struct timeline *timeline, struct span file, struct error *err)
{
	for (struct span rest = regions_batches(file), batch; (batch = regions_take(&rest)).len;)
		for (size_t at = REGION_ENTRIES_AT; at < batch.len; at += REGION_ENTRY_SIZE)
			if (!timeline_add(timeline, (int64_t)le64(batch.data + at + REGION_TIME_AT),
					  err))
				return false;
	return true;
}

void timeline_settle(struct timeline *timeline)
{
	size_t kept = 0;

	vec_sort(timeline, number_order);
	vec_each(time, timeline)
		if (!kept || timeline->at[kept - 1] != *time)
			timeline->at[kept++] = *time;
	timeline->len = kept;
}

bool timeline_is_flat(const struct timeline *timeline, uint64_t latest)
{
	return latest <= timeline->len && (!latest || (uint64_t)timeline->at[latest - 1] == latest);
}

static uint64_t flat_time(const struct timeline *timeline, uint64_t time)
{
	return (int64_t)time <= 0 ? 0
				  : vec_first_from(timeline, &(uint64_t){ time + 1 }, number_order);
}

/* Returns whether that changes it. */
static bool put_number(struct mut_span bytes, size_t at, uint64_t number)
{
	bool changes = le64(bytes.data + at) != number;

	put_le(bytes.data + at, sizeof number, number);
	return changes;
}

void flatten_record(const struct timeline *timeline, struct mut_span record)
{
	put_number(record, RECORD_TIME_AT, flat_time(timeline, le64(record.data + RECORD_TIME_AT)));
	put_number(record, RECORD_THREAD_AT, 0);
}

bool flatten_regions(const struct timeline *timeline, struct mut_span file)
{
	struct span rest = regions_batches(mut_view(file));
	bool changes = false;

	for (struct span taken; (taken = regions_take(&rest)).len;) {
		struct mut_span batch = mut_part(file, taken);

		changes |= put_number(batch, RECORD_TIME_AT, 0);
		changes |= put_number(batch, RECORD_THREAD_AT, 0);
		for (size_t at = REGION_ENTRIES_AT + REGION_TIME_AT; at < batch.len;
		     at += REGION_ENTRY_SIZE)
			changes |=
				put_number(batch, at, flat_time(timeline, le64(batch.data + at)));
	}
	if (!regions_rest_is_torn(rest) || span_is_zero(rest))
		return changes;
	mut_fill(mut_part(file, rest), 0);
	return true;
}
