#include "base/workers.h"
#include "capture/record.h"
#include "list/string_search.h"

#define LEAST_IN_ARGUMENTS 5 /* a pointer spells up to four by chance */
#define LEAST_IN_NUMBERS 8
#define TAIL_OVERLAP 256
#define TEXTS_PER_PIECE ((uint64_t)1 << 30)

struct log_scan {
	struct text_scan texts;
	const struct events *events;
};

/* Kernel names are left to scan_names, which gets each of them once from the index. */
static bool may_hold_new_text(const struct field *field)
{
	return !field_is_hash(field) && !(USE_BIT(field->use) & USES_OF_KERNELS);
}

static size_t least_in_field(const struct field *field)
{
	bool is_string = field->type == FIELD_NAME || field->type == FIELD_LABEL ||
			 field->type == FIELD_FILE_PATH || field->type == FIELD_DEVICE_NAME;

	return is_string ? LEAST_IN_TEXT : LEAST_IN_ARGUMENTS;
}

/* The header is passed over, since its time stamp spells text by chance. */
static bool scan_record(void *context, const struct record *record, struct error *err)
{
	struct log_scan *s = context;
	size_t least_between = record->understood ? LEAST_IN_NUMBERS : LEAST_IN_ARGUMENTS;
	size_t at = RECORD_HEADER_SIZE;

	(void)err;
	vec_each(field, &record->fields) {
		if (field->at > at &&
		    !scan_bytes(&s->texts, span_cut(record->bytes, at, field->at - at),
				least_between))
			return false;
		if (may_hold_new_text(field) &&
		    !scan_bytes(&s->texts, field_bytes(record, field), least_in_field(field)))
			return false;
		at = max_size(at, field->at + field->len);
	}
	return scan_bytes(&s->texts, span_from(record->bytes, at), least_between);
}

static bool scan_tail_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct log_scan *s = context;

	(void)offset;
	(void)err;
	return scan_bytes(&s->texts, chunk, LEAST_IN_ARGUMENTS);
}

static bool scan_tail(struct log_scan *s)
{
	struct reader reader;

	if (!s->events->tail)
		return true;
	return tail_open(s->events, &reader, s->texts.err) &&
	       reader_close(&reader,
			    reader_stream(&reader, TAIL_OVERLAP, scan_tail_chunk, s, s->texts.err),
			    s->texts.err);
}

static bool scan_names(struct log_scan *s, const struct log_index *log)
{
	vec_each(lookup, &log->lookups)
		if (!scan_bytes(&s->texts, lookup->name, 1))
			return false;
	return true;
}

/* Each log has one task more than it can have pieces, for its names and its tail. */
static bool scan_piece(struct task task, struct error *err)
{
	struct string_search *search = task.context;
	const struct index *index = search->lister->index;
	size_t process = task.index / (EVENTS_PIECES_MOST + 1),
	       piece = task.index % (EVENTS_PIECES_MOST + 1);
	const struct log_index *log = &index->processes[process].log;
	const struct events *events = &log->events;

	if (!events->process || piece > events->piece_count)
		return true;

	size_t file = index_file(index, events->process->events);
	struct log_scan s = { .texts =
				      text_scan_of(search, task.worker, file, TEXT_IN_RECORDS, err),
			      .events = events };
	s.texts.row.first += piece * TEXTS_PER_PIECE;
	census_choose_owner(s.texts.census, (uint32_t)process);
	if (piece == events->piece_count)
		return scan_names(&s, log) && scan_tail(&s);
	return piece_decode(events, piece,
			    (struct record_visitor){ .each = scan_record, .context = &s }, err);
}

bool scan_logs(struct string_search *search, struct error *err)
{
	const struct lister *l = search->lister;

	return workers_run(l->request->resources.threads,
			   l->listing->processes.len * (EVENTS_PIECES_MOST + 1), scan_piece, NULL,
			   search, err);
}
