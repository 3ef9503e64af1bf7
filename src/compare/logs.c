/* The same records in the same order, up to the cut if there is one. Nothing moves in a log that is
 * not cut, so its pieces are compared on several threads. */
#include "base/activity.h"
#include "base/workers.h"
#include "compare/given_up.h"
#include "compare/records.h"

#include <inttypes.h>

#define TIME_AND_THREAD 16

struct log_piece {
	struct process_pair *process;
	size_t number;
};

struct log_pieces {
	const struct session *s;
	VEC(struct log_piece) list;
};

struct log_walk {
	const struct session *session;
	struct record_walk records;
	struct value_walk values;
	struct process_pair *process;
	struct reader new;
	uint64_t new_at;
	struct buf new_batch;
};

static bool has_both_logs(const struct process_pair *process)
{
	return !process->must_go && process->new && process->old->events && process->new->events;
}

static bool lets_unknown_versions_pass(const struct policy *policy)
{
	vec_each(acceptance, &policy->acceptances)
		if (acceptance->kind == KIND_UNKNOWN_VERSION)
			return true;
	return !action_blocks(rules_decide(&policy->rules, KIND_UNKNOWN_VERSION, REMEDY_NONE));
}

static bool place_cut(const struct session *s, struct process_pair *process, struct error *err)
{
	uint64_t until = s->policy->cut.until;
	struct events new = { 0 };

	if (!find_cut(&process->events, until, &process->last_sequence, err))
		return false;
	if (process->may_be_misread && !events_survey(&s->new->tree, process->new, &new, err))
		return err->status == ST_CORRUPT; /* the comparison will say so */
	if (new.records &&new.last_sequence == until)
		process->last_sequence = until;
	return true;
}

static bool learn_choice(const struct session *s, struct process_pair *process, struct error *err)
{
	struct counted_numbers *kept = &process->kept;

	if (!s->request->choose_events(s->request->chooser_context, &process->events, &kept->ranges,
				       err) ||
	    !counted_numbers_finish(kept, err))
		return false;
	process->last_sequence = counted_member_at(kept, kept->count - 1);
	process->is_cut =
		kept->count != process->events.records || process->last_sequence + 1 != kept->count;
	return true;
}

static bool learn_cut(const struct session *s, struct process_pair *process, struct error *err)
{
	if (s->policy->cut.events.len)
		return learn_choice(s, process, err);
	if (!s->policy->cut.has_until || !process->events.records)
		return true;
	if (!place_cut(s, process, err))
		return false;
	process->is_cut = process->last_sequence < process->events.last_sequence;
	return true;
}

static bool survey_log(struct task task, struct error *err)
{
	const struct session *s = task.context;
	struct process_pair *process = &s->processes[task.index];

	if (!has_both_logs(process))
		return true;
	if (!events_survey(&s->old->tree, process->old, &process->events, err))
		return false;
	process->may_be_misread =
		process->events.numbering.is_old && lets_unknown_versions_pass(s->policy);
	return learn_cut(s, process, err) && learn_memory(s, process, err) &&
	       learn_times(s, process, err);
}

static bool note(struct log_walk *w, struct error *err)
{
	return note_log_difference(w->session, &w->records.facts->differences, w->process, err);
}

static bool note_in_record(struct log_walk *w, struct span record, struct error *err)
{
	error_prefix(err, "record %" PRIu64 " (call %u)", record_sequence(record),
		     record_id(record));
	return note(w, err);
}

/* Reads the next `len` bytes of the new log into w->new_batch; fewer at the end of the file. */
static bool read_new(struct log_walk *w, size_t len, struct error *err)
{
	uint64_t at = min_size(w->new_at, w->new.size);

	w->new_at += len;
	return read_range(&w->new, (struct range){ at, min_size(at + len, w->new.size) },
			  &w->new_batch, err);
}

/* Takes the records that go out of a batch of the original. */
static bool drop_cut_records(struct log_walk *w, struct mut_span *batch, uint64_t offset)
{
	const struct events *events = &w->process->events;
	size_t kept = 0;

	for (struct span rest = mut_view(*batch); rest.len;) {
		struct span record = record_take(&rest);
		bool is_replayed = !events->has_trailer || offset < events->trailer_at;

		offset += record.len;
		if (is_replayed && process_keeps(w->process, record_sequence(record))) {
			memmove(batch->data + kept, record.data, record.len);
			kept += record.len;
			w->process->kept_records++;
		} else if (!note_cut_record(&w->records, record)) {
			return false;
		}
	}
	batch->len = kept;
	return true;
}

/* The trailer of a log that a scrub has cut has no time and no thread. */
static bool is_trailer_of_cut(struct span end)
{
	return end.len == TRAILER_SIZE && record_is_trailer(end) &&
	       span_is_zero(span_cut(end, RECORD_TIME_AT, TIME_AND_THREAD));
}

static bool flattens(const struct log_walk *w)
{
	return rules_allow(&w->session->policy->rules, on_request(KIND_TIMING));
}

static uint64_t new_number(const struct process_pair *process, uint64_t event)
{
	return process->is_cut && process->kept.count ? counted_place_of(&process->kept, event)
						      : event;
}

static bool has_number_and_length(const struct log_walk *w, struct span old, struct span new)
{
	return record_sequence(new) == new_number(w->process, record_sequence(old)) &&
	       memcmp(old.data + RECORD_LENGTH_AT, new.data + RECORD_LENGTH_AT,
		      RECORD_HEADER_SIZE - RECORD_LENGTH_AT) == 0;
}

static bool has_time_and_thread(const struct log_walk *w, struct span old, struct span new)
{
	if (!flattens(w))
		return memcmp(old.data + RECORD_TIME_AT, new.data + RECORD_TIME_AT,
			      TIME_AND_THREAD) == 0;
	return (uint64_t)record_time(new) ==
		       expected_time(w->process, (uint64_t)record_time(old)) &&
	       span_is_zero(record_thread(new));
}

static bool differs_only_in_timing(const struct log_walk *w, struct span old, struct span new)
{
	return record_id(old) == record_id(new) && has_number_and_length(w, old, new) &&
	       !has_time_and_thread(w, old, new) &&
	       (flattens(w) || span_is_zero(record_thread(new)));
}

/* Notes that the new log lacks `record`. `rest` is what it has in that place. */
static bool note_out_of_step(struct log_walk *w, struct span record, struct span rest,
			     struct error *err)
{
	bool just_ends = !rest.len && !w->process->events.has_trailer;
	/* Now, since the next read overwrites `rest`. */
	bool is_timing = rest.len >= RECORD_HEADER_SIZE && differs_only_in_timing(w, record, rest);

	w->records.facts->is_out_of_step = true;
	w->new_at = w->new.size - min_size(w->new.size, TRAILER_SIZE);
	if (!read_new(w, TRAILER_SIZE, err))
		return false;

	struct span end = buf_span(&w->new_batch);
	uint64_t next = record_sequence(is_trailer_of_cut(end) ? end : record);
	if (is_timing)
		error_set(err, ST_CORRUPT, "its time or thread %s",
			  flattens(w) ? "is not flattened as --remove timing does it"
				      : "differs, which --remove timing would explain");
	else if ((is_trailer_of_cut(end) || just_ends) && next && next <= record_sequence(record) &&
		 !record_is_trailer(record) && !w->process->kept.count)
		error_set(err, ST_CORRUPT,
			  "the log ends before it, which --until %" PRIu64 " would explain",
			  next - 1);
	else
		error_set(err, ST_CORRUPT, "it is missing, or another stands in its place");
	return note_in_record(w, record, err);
}

static bool compare_batch(void *context, struct mut_span batch, uint64_t offset, struct error *err)
{
	struct log_walk *w = context;
	struct log_facts *facts = w->records.facts;

	if (facts->is_out_of_step)
		return true;
	if (w->process->is_cut && !drop_cut_records(w, &batch, offset))
		return false;
	if (!read_new(w, batch.len, err))
		return false;
	for (struct span old = mut_view(batch), new = buf_span(&w->new_batch); old.len;) {
		struct pair p = { .old = record_take(&old) };

		if (new.len < p.old.len || !has_number_and_length(w, p.old, new) ||
		    !has_time_and_thread(w, p.old, new))
			return note_out_of_step(w, p.old, new, err);
		if (!expect_zeros(&w->values, w->session, w->process, mut_part(batch, p.old), err))
			return false;
		p.new = mut_part(buf_mut(&w->new_batch), span_cut(new, 0, p.old.len));
		new = span_from(new, p.old.len);
		/* All of the header is checked, but for the call's id. */
		restore(pair_range(p, (struct range){ RECORD_ID_SIZE, RECORD_HEADER_SIZE }));
		facts->differences.records += !record_is_trailer(p.old);
		if (!compare_record(&w->records, p) && !note_in_record(w, p.old, err))
			return false;
	}
	return true;
}

/* A log that had no trailer gets none, except from release 0.2.0. */
static bool check_new_trailer(struct log_walk *w, struct error *err)
{
	bool had_one = w->process->events.has_trailer;
	uint8_t trailer[TRAILER_SIZE];

	trailer_make(new_number(w->process, w->process->last_sequence) + 1,
		     w->process->kept_records, trailer);
	if (!read_new(w, TRAILER_SIZE + 1, err))
		return false;
	return (!had_one && !w->new_batch.len) ||
	       span_equal(buf_span(&w->new_batch), SPAN_OF_OBJECT(trailer)) ||
	       fail(err, ST_CORRUPT, "it does not end after record %" PRIu64 "%s, as --%s asks",
		    w->process->last_sequence, had_one ? " with a trailer" : "",
		    w->process->kept.count ? "only-events" : "until");
}

static bool compare_end(struct log_walk *w, struct error *err)
{
	if (w->records.facts->is_out_of_step || w->new_at > w->new.size)
		return true;
	if (w->process->is_cut)
		return check_new_trailer(w, err) || note(w, err);
	if (compare_tails(&w->records, &w->new))
		return true;
	if (err->status == ST_CORRUPT)
		error_prefix(err, "what follows the last whole record");
	return note(w, err);
}

static bool compare_header(struct log_walk *w, struct error *err)
{
	const struct events *events = &w->process->events;
	struct buf old = { 0 };
	bool ok = tree_load(events->tree, events->process->events, EVENTS_HEADER_SIZE, &old, err) &&
		  read_new(w, old.len, err);

	if (ok && !require_equal(w->records.c, pair_of(&old, &w->new_batch), "the header"))
		ok = note(w, err);
	buf_free(&old);
	return ok;
}

/* A log that is cut is one piece. */
static bool walk_piece(struct log_walk *w, size_t number, struct error *err)
{
	const struct events *events = &w->process->events;
	bool is_last = number + 1 == w->process->pieces.len;

	if (number)
		w->new_at = events->piece_ends[number - 1];
	else if (!compare_header(w, err))
		return false;
	for (size_t i = number; i < (is_last ? events->piece_count : number + 1); i++)
		if (!records_stream(events, i, compare_batch, w, err))
			return false;
	return !is_last || compare_end(w, err);
}

static bool compare_piece(struct task task, struct error *err)
{
	const struct log_pieces *pieces = task.context;
	const struct session *s = pieces->s;
	struct log_piece piece = pieces->list.at[task.index];
	struct log_walk w = { .session = s,
			      .process = piece.process,
			      .records = { .c = session_checker(s, task.worker, NULL, err),
					   .events = &piece.process->events,
					   .kept_data = withholds_buffers(s) ? &s->policy->kept_data
									     : NULL,
					   .wants_names = lookups_may_change(s),
					   .wants_allocations = withholds_buffers(s),
					   .facts = &piece.process->pieces.at[piece.number] } };

	if (!reader_open(&s->new->tree, piece.process->new->events, &w.new, err))
		return false;

	bool ok = walk_piece(&w, piece.number, err);
	record_walk_free(&w.records);
	value_walk_free(&w.values);
	buf_free(&w.new_batch);
	return reader_close(&w.new, ok, err);
}

static bool add_pieces(struct log_pieces *pieces, struct process_pair *process, struct error *err)
{
	size_t count = process->is_cut ? 1 : max_size(1, process->events.piece_count);

	for (size_t i = 0; has_both_logs(process) && i < count; i++)
		if (!vec_push(&process->pieces, err, (struct log_facts){ 0 }) ||
		    !vec_push(&pieces->list, err,
			      (struct log_piece){ .process = process, .number = i }))
			return false;
	return true;
}

static bool gather_pieces(struct session *s, struct process_pair *process, struct error *err)
{
	vec_each(piece, &process->pieces) {
		if (!differences_append(s->result, &piece->differences, err))
			return false;
		if (piece->is_out_of_step) {
			process->is_skipped = true;
			break;
		}
		vec_each(memory, &piece->allocations)
			if (!vec_push(&process->allocations, err, *memory))
				return false;
	}
	ranges_join(&process->allocations);
	return !process->kept.count || check_choice(s, process, err) ||
	       note_log_difference(s, s->result, process, err);
}

bool compare_logs(struct session *s, struct error *err)
{
	size_t count = s->old->processes.len;
	struct log_pieces pieces = { .s = s };
	uint64_t total = 0;

	activity_begin("reading events", 0);

	bool ok = workers_run(s->request->threads, count, survey_log, NULL, s, err);
	for (size_t i = 0; ok && i < count; i++) {
		total += s->processes[i].events.whole_len;
		version_range_add(&s->result->versions, s->processes[i].events.numbering.version);
		ok = add_pieces(&pieces, &s->processes[i], err);
	}
	activity_begin("comparing events", total);
	ok = ok &&
	     workers_run(s->request->threads, pieces.list.len, compare_piece, NULL, &pieces, err);
	for (size_t i = 0; ok && i < count; i++)
		ok = gather_pieces(s, &s->processes[i], err);
	free(pieces.list.at);
	return ok;
}

void log_facts_free(struct log_facts *facts)
{
	free(facts->links.at);
	free(facts->names.at);
	table_free(&facts->link_keys);
	table_free(&facts->name_keys);
	free(facts->allocations.at);
	free(facts->nameless_variables.at);
	comparison_free(&facts->differences);
}
