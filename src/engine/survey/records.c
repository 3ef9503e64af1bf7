/* Searches the records. Nearly all are launches that hold nothing, so each batch is searched as a
 * whole first, and only the records that a search points to are parsed. */
#include "detect/hits.h"
#include "detect/path_syntax.h"
#include "detect/record.h"
#include "engine/record_names.h"
#include "engine/survey/decider.h"
#include "engine/survey/steps.h"
#include "findings/finding_copy.h"

struct piece_search {
	const struct subject *s;
	struct findings found;
	struct edits edits;
	const struct log_index *log;
	struct decider decider;
	struct mut_span batch; /* or window of a tail; it gets the edits as they are decided */
	struct buf window;
	struct record record;
	struct range
		listed; /* a finding that starts outside it is listed by the next or last window */
};

/* The next place in a batch at which each search has seen something. */
struct sightings {
	size_t identifier, renamed;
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

	return detect_record_fields(&decider->detector, &p->s->index->identifiers, placed,
				    &decider->detections) &&
	       decide_listed(p, offset) &&
	       detect_record_text(&decider->detector, placed, &decider->detections) &&
	       decide_listed(p, offset);
}

/* What is searched is what would be published, so a hit in a name that changes is gone. */
static bool put_names(void *context, const struct record *record, struct error *err)
{
	const struct piece_search *p = context;

	(void)err;
	record_put_names(p->s->renaming, &p->log->idle_variables, record, p->batch);
	return true;
}

static size_t next_identifier(const struct piece_search *p, struct span batch, size_t from)
{
	return needles_find(&p->s->index->identifiers, batch, &from) ? from : batch.len;
}

static size_t next_renamed(const struct detector *d, struct span batch, size_t from)
{
	return d->renamed && terms_next(d->renamed, batch, &from) ? from : batch.len;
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
	if (next->renamed < record.from)
		next->renamed = next_renamed(d, batch, record.from);
	if (next->path.to <= record.from)
		next->path = next_candidate_run(batch, record.from);
	return next->identifier < record.to || next->renamed < record.to ||
	       next->path.from < record.to || field_is_private(call_fields(call)) ||
	       call == register_variable_call || (next->may_match && may_have_hits(d, bytes));
}

static struct piece_search *search_of_piece(const struct record_search *search,
					    const struct log_piece *piece, struct error *err)
{
	struct piece_search *p = piece->state;

	if (!p->s) {
		p->s = search->s;
		p->log = &p->s->index->processes[piece->process].log;
		p->decider =
			decider_start(p->s->job->policy, p->s->renaming,
				      &search->matchers[piece->worker], &p->found, &p->edits, err);
		p->listed.to = SIZE_MAX;
	}
	return p;
}

static bool search_batch(void *context, const struct log_piece *piece, struct mut_span records,
			 uint64_t offset, struct error *err)
{
	struct piece_search *p = search_of_piece(context, piece, err);
	const struct detector *d = &p->decider.detector;
	struct record_visitor names = { .each = put_names, .context = p, .omits_arguments = true };
	struct span batch = mut_view(records);

	p->batch = records;
	if (names_may_change(p->s->renaming, &p->log->idle_variables) &&
	    !records_decode(&p->log->events, batch, offset, names, err))
		return false;

	struct sightings next = { .identifier = next_identifier(p, batch, 0),
				  .renamed = next_renamed(d, batch, 0),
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
	record_put_names(p->s->renaming, &(struct table){ 0 }, &p->record, p->batch);
	return search_record(p, from);
}

static bool search_tail(void *context, const struct log_piece *piece, struct error *err)
{
	struct piece_search *p = search_of_piece(context, piece, err);
	struct reader tail;

	if (!tail_open(&p->log->events, &tail, err))
		return false;

	bool ok = reader_stream(&tail, SEARCH_OVERLAP, search_window, p, err);
	vec_sort(&p->decider.edits->list, edit_order);
	return reader_close(&tail, ok, err);
}

static bool gather_piece(void *context, const struct log_piece *piece, struct error *err)
{
	const struct record_search *search = context;
	const struct index *index = search->s->index;
	struct file_facts *facts = &search->files[index_file(
		index, index->capture->processes.at[piece->process].events)];
	struct piece_search *p = piece->state;
	struct findings *found = findings_at(&facts->found, err);

	if (!found || !findings_absorb(found, &p->found, FINDINGS_LOCATED, err))
		return false;
	if (!p->edits.list.len)
		return true;
	if (!facts->edits)
		facts->edits = alloc_array(1, sizeof *facts->edits, err);
	return facts->edits && edits_append(facts->edits, &p->edits, err);
}

static void piece_search_free(void *state)
{
	struct piece_search *p = state;

	findings_free(&p->found);
	edits_free(&p->edits);
	decider_free(&p->decider);
	record_free(&p->record);
	buf_free(&p->window);
}

struct log_reader record_search_reader(struct record_search *search)
{
	return (struct log_reader){ .context = search,
				    .state_size = sizeof(struct piece_search),
				    .batch = search_batch,
				    .tail = search_tail,
				    .gather = gather_piece,
				    .free_state = piece_search_free };
}
