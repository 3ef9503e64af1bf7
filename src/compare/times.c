/* The times that replay sorts by are those of the entries in region files, and of an allocator's
 * records. They become 1, 2, 3 and so on, and any other time the number of the last before it. */
#include "capture/regions.h"
#include "compare/claims.h"
#include "compare/given_up.h"

static bool add_time(struct process_pair *process, uint64_t time, struct error *err)
{
	return !time || time > INT64_MAX || vec_push(&process->times, err, time);
}

static bool note_record(void *context, const struct record *record, struct error *err)
{
	return !record_is_of_allocator(record->bytes) ||
	       !process_keeps(context, record_sequence(record->bytes)) ||
	       add_time(context, (uint64_t)record_time(record->bytes), err);
}

static bool note_regions(struct process_pair *process, struct span file, struct error *err)
{
	for (struct span rest = regions_batches(file), batch; (batch = regions_take(&rest)).len;)
		for (size_t end = batch.len; end > REGION_ENTRIES_AT; end -= REGION_ENTRY_SIZE)
			if (!add_time(process, le64(batch.data + end - sizeof(uint64_t)), err))
				return false;
	return true;
}

/* A region file that the result lacks does not count. */
bool learn_times(const struct session *s, struct process_pair *process, struct error *err)
{
	struct record_visitor visitor = { .each = note_record,
					  .context = process,
					  .omits_arguments = true };
	struct buf bytes = { 0 };
	size_t number = (size_t)(process - s->processes), distinct = 0;

	if (!rules_allow(&s->policy->rules, on_request(KIND_TIMING)))
		return true;

	bool ok = log_decode(&process->events, visitor, err);
	for (size_t i = 0; ok && i < s->old->tree.entries.len; i++)
		if (s->old->places[i].role == ROLE_REGIONS && s->old->places[i].process == number &&
		    tree_find(&s->new->tree, entry_of(s->old, i)->path))
			ok = tree_load(&s->old->tree, entry_of(s->old, i), SIZE_MAX, &bytes, err) &&
			     note_regions(process, buf_span(&bytes), err);
	buf_free(&bytes);
	vec_sort(&process->times, number_order);
	for (size_t i = 0; i < process->times.len; i++)
		if (i + 1 == process->times.len || process->times.at[i] != process->times.at[i + 1])
			process->times.at[distinct++] = process->times.at[i];
	process->times.len = distinct;
	return ok;
}

uint64_t expected_time(const struct process_pair *process, uint64_t time)
{
	return time > INT64_MAX
		       ? 0
		       : vec_first_from(&process->times, &(uint64_t){ time + 1 }, number_order);
}

static void expect_flat(const struct process_pair *process, struct mut_span file)
{
	struct span rest = regions_batches(mut_view(file));

	for (struct span taken; (taken = regions_take(&rest)).len;) {
		struct mut_span batch = mut_part(file, taken);

		mut_fill(mut_range(batch, (struct range){ RECORD_TIME_AT, RECORD_LENGTH_AT }), 0);
		for (size_t end = batch.len; end > REGION_ENTRIES_AT; end -= REGION_ENTRY_SIZE) {
			uint8_t *time = batch.data + end - sizeof(uint64_t);

			put_le(time, sizeof(uint64_t), expected_time(process, le64(time)));
		}
	}
	if (regions_rest_is_torn(rest))
		mut_fill(mut_part(file, rest), 0);
}

bool compare_regions(const struct session *s, const struct claim *claim, struct error *err)
{
	struct buf old = { 0 }, new = { 0 };
	bool ok = tree_load(&s->old->tree, entry_of(s->old, claim->old), SIZE_MAX, &old, err) &&
		  tree_load(&s->new->tree, entry_of(s->new, claim->new), SIZE_MAX, &new, err);

	if (ok) {
		expect_flat(process_of(s, claim->old), buf_mut(&old));
		ok = span_equal(buf_span(&old), buf_span(&new)) ||
		     fail(err, ST_CORRUPT, "is not flattened as --remove timing does it");
	}
	buf_free(&old);
	buf_free(&new);
	return ok;
}
