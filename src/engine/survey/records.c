/* Searches the records. Nearly all are launches that hold nothing, so each batch is searched as a
 * whole first, and only the records that a search points to are parsed. */
#include "base/activity.h"
#include "base/workers.h"
#include "detect/hits.h"
#include "detect/path_syntax.h"
#include "detect/record.h"
#include "engine/log_index.h"
#include "engine/record_names.h"
#include "engine/survey/decider.h"
#include "engine/survey/steps.h"
#include "findings/finding_copy.h"

struct piece_result {
	struct findings found;
	struct edits edits;
};

struct log_search {
	const struct subject *s;
	struct log_pieces pieces;
	struct piece_result *results;
	struct matcher *matchers;
};

struct piece_search {
	const struct log_search *search;
	const struct log_index *log;
	struct decider decider;
	struct mut_span batch; /* or window of a tail; it gets the edits as they are decided */
	struct buf window;
	struct record record;
	struct range listed; /* findings that start elsewhere belong to another window of a tail */
};

/* The next place in a batch at which each search has seen something. */
struct sightings {
	size_t identifier;
	struct range path;
	bool may_match;
};

static bool decide_listed(struct piece_search *p, uint64_t offset)
{
	vec_each(detection, &p->decider.detections.list)
		detection->unlisted |=
			detection->offset < p->listed.from || detection->offset >= p->listed.to;
	return decide(&p->decider, mut_part(p->batch, p->record.bytes), offset);
}

static bool search_record(struct piece_search *p, uint64_t offset)
{
	struct placed_record placed = { .record = &p->record, .offset = offset };
	struct decider *decider = &p->decider;

	return detect_record_fields(&decider->detector, &p->search->s->index->identifiers, placed,
				    &decider->detections) &&
	       decide_listed(p, offset) &&
	       detect_record_text(&decider->detector, placed, &decider->detections) &&
	       decide_listed(p, offset);
}

/* What is searched is what would be published, so a hit in a name that is renamed is gone. */
static bool put_aliases(void *context, const struct record *record, struct error *err)
{
	const struct piece_search *p = context;

	(void)err;
	record_put_aliases(p->search->s->renaming, record, p->batch);
	return true;
}

static size_t next_identifier(const struct piece_search *p, struct span batch, size_t from)
{
	return needles_find(&p->search->s->index->identifiers, batch, &from) ? from : batch.len;
}

static bool is_suspect(struct piece_search *p, struct span batch, struct range record,
		       struct sightings *next)
{
	const struct detector *d = &p->decider.detector;
	struct span bytes = span_range(batch, record);
	const struct call *call =
		numbering_call(&p->log->events.numbering, record_id(bytes), bytes.len);

	if (next->identifier < record.from)
		next->identifier = next_identifier(p, batch, record.from);
	if (next->path.to <= record.from)
		next->path = next_candidate_run(batch, record.from);
	return next->identifier < record.to || next->path.from < record.to ||
	       field_is_private(call_fields(call)) || (next->may_match && may_have_hits(d, bytes));
}

static bool search_batch(void *context, struct mut_span records, uint64_t offset, struct error *err)
{
	struct piece_search *p = context;
	const struct detector *d = &p->decider.detector;
	struct record_visitor aliases = { .each = put_aliases,
					  .context = p,
					  .omits_arguments = true };
	struct span batch = mut_view(records);

	p->batch = records;
	if (renaming_has_patterns(p->search->s->renaming) &&
	    !records_decode(&p->log->events, batch, offset, aliases, err))
		return false;

	struct sightings next = { .identifier = next_identifier(p, batch, 0),
				  .path = next_candidate_run(batch, 0),
				  .may_match = may_have_hits(d, batch) };
	for (struct span rest = batch; rest.len;) {
		size_t at = batch.len - rest.len;
		struct span bytes = record_take(&rest);

		if (!record_stays(p->log, bytes, offset + at) ||
		    !is_suspect(p, batch, (struct range){ at, at + bytes.len }, &next))
			continue;
		if (!record_parse(&p->log->events.numbering, bytes, &p->record, err) ||
		    !search_record(p, offset + at))
			return false;
	}
	return true;
}

static bool search_window(void *context, struct span window, uint64_t offset, struct error *err)
{
	struct piece_search *p = context;
	const struct events *events = &p->log->events;
	uint64_t from = events->whole_len + offset, to = from + window.len;
	bool is_last = to == events->process->events->size;

	p->listed = (struct range){ offset ? from + SEARCH_OVERLAP / 2 : from,
				    is_last ? to : to - SEARCH_OVERLAP / 2 };
	p->window.len = 0;
	if (!buf_append(&p->window, window, err))
		return false;
	p->batch = buf_mut(&p->window);
	p->record.bytes = window = buf_span(&p->window);
	p->record.fields.len = 0;
	/* A torn record still has the fields that its length covers. */
	if (!offset && events->tail == TAIL_TORN && window.len >= RECORD_HEADER_SIZE &&
	    !record_parse(&events->numbering, window, &p->record, err))
		return false;
	p->record.understood = false;
	record_put_aliases(p->search->s->renaming, &p->record, p->batch);
	return search_record(p, from);
}

static bool search_tail(struct piece_search *p, struct error *err)
{
	struct reader tail;

	if (!tail_open(&p->log->events, &tail, err))
		return false;

	bool ok = reader_stream(&tail, SEARCH_OVERLAP, search_window, p, err);
	vec_sort(&p->decider.edits->list, edit_order);
	return reader_close(&tail, ok, err);
}

static bool search_piece(struct task task, struct error *err)
{
	const struct log_search *search = task.context;
	struct log_piece piece = search->pieces.at[task.index];
	struct piece_result *result = &search->results[task.index];
	struct piece_search p = {
		.search = search,
		.log = &search->s->index->processes[piece.process].log,
		.decider = decider_start(search->s->job->policy, &search->matchers[task.worker],
					 &result->found, &result->edits, err),
		.listed = { 0, SIZE_MAX },
	};
	bool ok = piece_is_tail(p.log, piece.piece)
			  ? search_tail(&p, err)
			  : records_stream(&p.log->events, piece.piece, search_batch, &p, err);

	decider_free(&p.decider);
	record_free(&p.record);
	buf_free(&p.window);
	return ok;
}

static bool add_result(struct file_facts *facts, struct piece_result *result, struct error *err)
{
	struct edits **edits = &facts->edits;
	struct findings *found = findings_at(&facts->found, err);

	if (!found || !findings_absorb(found, &result->found, FINDINGS_LOCATED, err))
		return false;
	if (!result->edits.list.len)
		return true;
	if (!*edits)
		*edits = alloc_array(1, sizeof **edits, err);
	return *edits && edits_append(*edits, &result->edits, err);
}

bool search_records(const struct subject *s, struct file_facts *files, struct error *err)
{
	unsigned threads = s->job->resources.threads;
	struct log_search search = { .s = s };
	bool ok = true;

	for (size_t i = 0; ok && i < s->index->capture->processes.len; i++)
		ok = log_pieces_add(&search.pieces, s->index, i, err);
	activity_begin("searching events", search.pieces.bytes);
	ok = ok && (search.matchers = matchers_make(threads, err)) &&
	     (search.results = alloc_array(search.pieces.len, sizeof *search.results, err)) &&
	     workers_run(threads, search.pieces.len, search_piece, NULL, &search, err);
	for (size_t i = 0; search.results && i < search.pieces.len; i++) {
		const struct entry *log =
			s->index->capture->processes.at[search.pieces.at[i].process].events;

		ok = ok && add_result(&files[index_file(s->index, log)], &search.results[i], err);
		findings_free(&search.results[i].found);
		edits_free(&search.results[i].edits);
	}
	matchers_free(search.matchers, threads);
	free(search.results);
	free(search.pieces.at);
	return ok;
}
