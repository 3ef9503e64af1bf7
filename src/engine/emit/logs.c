/* Writes each events.bin that changes: its edits, the fates of its references, its cut, and its
 * values and times. */
#include "base/activity.h"
#include "base/workers.h"
#include "engine/emit/steps.h"
#include "engine/record_names.h"
#include "engine/values.h"

#define RECENT_REFERENCES 256
/* A tail is searched in windows, and no edit is longer than one. */
#define LONGEST_TAIL_EDIT (4 * MIB)

struct log_writer {
	const struct staging *staging;
	const struct log_index *log;
	const struct edits *edits;       /* may be NULL */
	const struct timeline *timeline; /* likewise */
	const enum reference_fate *fates;
	bool has_strays;
	struct writer writer;
};

/* What a reference becomes. */
struct replacement {
	struct hash old, new;
	uint64_t size; /* of the new file, if that is of another length; else 0 */
	uint32_t kept;
	uint8_t use, type;
};

struct piece_writer {
	struct log_writer *log;
	uint64_t written_to;
	uint64_t event; /* at hand */
	struct mut_span batch;
	size_t kept; /* the records of the batch that stay are closed up in so many bytes */
	struct replacement recent[RECENT_REFERENCES]; /* launches name a few files over and over */
};

static size_t first_edit_from(const struct edits *edits, uint64_t offset)
{
	return vec_first_from(&edits->list, &(struct edit){ .offset = offset }, edit_order);
}

/* The edits are in the order of their records. None that starts before `from` reaches `bytes`. */
static void apply_edits(const struct edits *edits, struct mut_span bytes, uint64_t offset,
			uint64_t from)
{
	if (!edits)
		return;

	size_t first = first_edit_from(edits, from);
	struct edits slice =
		edits_slice(edits, first, first_edit_from(edits, offset + bytes.len) - first);
	edits_apply(&slice, bytes, offset);
}

static int by_reference(const void *a, const void *b)
{
	return order_of((uintptr_t)((const struct planned_part *)a)->reference,
			(uintptr_t)((const struct planned_part *)b)->reference);
}

static struct replacement replacement_for(const struct log_writer *w, const struct field *field,
					  struct hash hash, uint32_t kept)
{
	const struct plan *plan = w->staging->plan;
	const struct reference *reference = index_reference(w->log, hash, field, kept);
	struct planned_part part = { .reference = reference };
	struct replacement r = {
		.old = hash, .new = hash, .kept = kept, .use = field->use, .type = field->type
	};
	const struct output *output;

	switch (reference ? w->fates[reference - w->log->references.at] : REFERENCE_STAYS) {
	case REFERENCE_STAYS:
		break;
	case REFERENCE_FOLLOWS_FILE:
		output = &w->staging->files[reference->file].own;
		r.new = output->name;
		if (output->staged.size != index_entry(plan->index, reference->file)->size)
			r.size = output->staged.size;
		break;
	case REFERENCE_GETS_ZEROS:
		r.new = w->staging->files[reference->file].zeros.name;
		break;
	case REFERENCE_GETS_PART:
		r.new = w->staging->parts[vec_first_from(&plan->parts, &part, by_reference)].name;
		break;
	case REFERENCE_GETS_EMPTY:
		r.new = hash_of_zeros(0);
		break;
	case REFERENCE_CLEARED:
		r.new = (struct hash){ 0 };
		break;
	}
	return r;
}

static void replace_hash(struct piece_writer *p, struct mut_span bytes, const struct field *field)
{
	struct hash hash = hash_at(bytes.data + field->at);
	struct replacement *r = &p->recent[(hash.lo ^ hash.lo >> 32) % RECENT_REFERENCES];
	uint32_t kept = kept_of_field(p->log->log, field, p->event);

	if (hash_is_none(hash))
		return;
	if (hash_order(r->old, hash) || r->use != field->use || r->type != field->type ||
	    r->kept != kept)
		*r = replacement_for(p->log, field, hash, kept);
	hash_put(bytes.data + field->at, r->new);
	/* A size of 0 tells the replayer which store to look in, so it stays 0. */
	if (r->size && field->size_at && le64(bytes.data + field->size_at))
		put_le(bytes.data + field->size_at, 8, r->size);
}

static void replace_references(struct piece_writer *p, const struct record *record)
{
	const struct log_index *log = p->log->log;
	struct mut_span bytes = mut_part(p->batch, record->bytes);
	bool was_compared = record_is_compared_copy(record);

	for (size_t at = 0; p->log->has_strays &&
			    (at = hash_net_next_stray(&log->net, record, at)) < record->bytes.len;
	     at += HASH_SIZE)
		replace_hash(p, bytes, &(struct field){ .at = (uint32_t)at, .use = USE_UNKNOWN });
	vec_each(field, &record->fields)
		if (field_is_hash(field))
			replace_hash(p, bytes, field);
	if (was_compared && !record_is_compared_copy(record))
		record_make_wait(&log->events.numbering, record, bytes);
}

static void put_header(const struct piece_writer *p, struct mut_span record)
{
	put_le(record.data + RECORD_SEQUENCE_AT, sizeof p->event,
	       cut_number_of(&p->log->log->cut, p->event));
	if (p->log->timeline)
		flatten_record(p->log->timeline, record);
}

static bool keep_record(void *context, const struct record *record, struct error *err)
{
	struct piece_writer *p = context;

	(void)err;
	if (!record_stays(p->log->log, record->bytes, record->offset))
		return true;
	p->event = record_sequence(record->bytes);
	replace_references(p, record);
	put_header(p, mut_part(p->batch, record->bytes));
	record_put_names(p->log->staging->plan->renaming, &p->log->log->idle_variables, record,
			 p->batch);
	if (record->bytes.data != p->batch.data + p->kept)
		mut_put(mut_from(p->batch, p->kept), record->bytes);
	p->kept += record->bytes.len;
	return true;
}

static bool write_batch(void *context, struct mut_span batch, uint64_t offset, struct error *err)
{
	struct piece_writer *p = context;
	struct record_visitor visitor = { .each = keep_record,
					  .context = p,
					  .omits_arguments = true };

	if (!zero_values(p->log->log, batch, offset, &(struct value_tally){ 0 }, err))
		return false;
	apply_edits(p->log->edits, batch, offset, offset);
	p->batch = batch;
	p->kept = 0;
	if (!records_decode(&p->log->log->events, mut_view(batch), offset, visitor, err))
		return false;
	p->written_to += p->kept;
	return writer_write(&p->log->writer, span_cut(mut_view(batch), 0, p->kept),
			    p->written_to - p->kept, err);
}

static bool write_piece(struct task task, struct error *err)
{
	struct log_writer *w = task.context;
	struct piece_writer p = { .log = w, .written_to = log_length_before(w->log, task.index) };
	bool ok = records_stream(&w->log->events, task.index, write_batch, &p, err);

	if (ok && w->writer.owns_fd)
		io_start_writeback(w->writer.fd, w->log->piece_bytes[task.index]);
	return ok;
}

/* Returns how much of the chunk is done; a hash may start in the rest, and end in the next. */
static size_t replace_in_tail(struct piece_writer *p, struct mut_span chunk, size_t from,
			      bool is_last)
{
	size_t done = is_last ? chunk.len : chunk.len - HASH_SIZE;

	for (size_t at = from; (at = hash_net_find(&p->log->log->net, mut_view(chunk), at)) < done;
	     at += HASH_SIZE) {
		replace_hash(p, chunk, &(struct field){ .at = (uint32_t)at, .use = USE_IN_TAIL });
		done = max_size(done, at + HASH_SIZE);
	}
	return done;
}

static bool copy_range(struct log_writer *w, const struct reader *reader, struct range range,
		       struct error *err)
{
	struct piece_writer p = { .log = w };
	struct buf buffer = { 0 };
	bool ok = true;

	for (uint64_t at = range.from; ok && at < range.to;) {
		ok = buf_reset(&buffer, min_size(IO_CHUNK, range.to - at), err) &&
		     reader_read(reader, at, buf_mut(&buffer), err);
		if (!ok)
			break;

		struct mut_span chunk = buf_mut(&buffer);
		apply_edits(w->edits, chunk, at,
			    max_size(range.from + LONGEST_TAIL_EDIT, at) - LONGEST_TAIL_EDIT);
		chunk.len = replace_in_tail(&p, chunk, hash_net_tail_start(at - range.from),
					    at + chunk.len == range.to);
		ok = writer_write(&w->writer, mut_view(chunk), at, err);
		at += chunk.len;
	}
	buf_free(&buffer);
	return ok;
}

/* HRR omits the trailer to mark a log as incomplete, so a cut adds none where there was none. */
static bool gets_new_trailer(const struct log_index *log)
{
	return log->cut.drops_records && log->events.has_trailer;
}

/* The header, and what follows the records. */
static bool write_ends(struct log_writer *w, struct error *err)
{
	const struct log_index *log = w->log;
	const struct entry *entry = log->events.process->events;
	uint8_t trailer[TRAILER_SIZE];
	struct reader reader;

	if (gets_new_trailer(log)) {
		trailer_make(cut_number_of(&log->cut, log->cut.last) + 1, log->records, trailer);
		if (!writer_write(&w->writer, SPAN_OF_OBJECT(trailer),
				  w->writer.size - sizeof trailer, err))
			return false;
	}
	if (!reader_open(log->events.tree, entry, &reader, err))
		return false;

	bool ok = copy_range(w, &reader, (struct range){ 0, EVENTS_HEADER_SIZE }, err);
	if (ok && log->tail_stays)
		ok = copy_range(w, &reader, (struct range){ log->events.whole_len, entry->size },
				err);
	return reader_close(&reader, ok, err);
}

static bool stage_log(const struct staging *staging, size_t process, unsigned threads,
		      struct error *err)
{
	const struct plan *plan = staging->plan;
	const struct entry *entry = plan->index->capture->processes.at[process].events;
	const struct log_index *log = &plan->index->processes[process].log;

	if (!entry)
		return true;

	size_t file = index_file(plan->index, entry);
	if (plan->files[file].fate != FILE_REWRITTEN)
		return true;

	struct log_writer w = { .staging = staging,
				.log = log,
				.edits = plan->files[file].edits,
				.timeline = plan->files[file].timeline,
				.fates = plan->files[file].reference_fates };
	struct output *output = &staging->files[file].own;
	uint64_t size = log->tail_stays ? entry->size
					: log_length_before(log, log->events.piece_count) +
						  (gets_new_trailer(log) ? TRAILER_SIZE : 0);

	vec_each(reference, &log->references)
		w.has_strays |= reference->use == USE_UNKNOWN;
	output->exists = true;
	if (!stash_create(&staging->sink->stash, size, &output->staged, &w.writer, err))
		return false;

	bool ok = workers_run(threads, log->events.piece_count, write_piece, NULL, &w, err) &&
		  write_ends(&w, err);
	return writer_close(&w.writer, ok, err);
}

static bool is_long(const struct staging *staging, size_t process)
{
	const struct plan *plan = staging->plan;

	return plan->index->processes[process].log.events.piece_count >= staging->request.threads;
}

static bool stage_short_log(struct task task, struct error *err)
{
	return is_long(task.context, task.index) || stage_log(task.context, task.index, 1, err);
}

/* Threads share a long log, and take short ones each for itself. */
bool stage_logs(struct staging *staging, struct error *err)
{
	size_t count = staging->plan->index->capture->processes.len;
	unsigned threads = staging->request.threads;

	activity_begin("writing events", 0);
	for (size_t i = 0; i < count; i++)
		if (is_long(staging, i) && !stage_log(staging, i, threads, err))
			return false;
	return workers_run(threads, count, stage_short_log, NULL, staging, err);
}
