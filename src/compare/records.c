/* The same records in the same order. A hash may differ if it names the counterpart of what it
 * named, and a size with it; identifiers may become zeros, and paths masks. */
#include "engine/records.h"
#include "capture/hash_net.h"
#include "compare/session.h"

struct side {
	const struct events *events;
	struct record_stream stream;
	struct span rest;
};

struct walk {
	struct session *s;
	struct side old, new;
	struct record record;
	struct hash_net net;
};

static bool follow(struct walk *w, struct pair hash, size_t old_file, struct pair size)
{
	struct session *s = w->s;

	if (old_file == SIZE_MAX)
		return true;

	size_t new_file =
		process_find(w->new.events->process, s->old->capture.places[old_file].store,
			     hash_at(hash.new.data));
	if (span_is_zero(hash.new) && may_be_left_out(s, old_file))
		new_file = LEFT_OUT;
	if (new_file == NO_COUNTERPART)
		return fail(s->err, ST_CORRUPT, "it names a file that is missing");
	if (s->counterpart[old_file] != NO_COUNTERPART && s->counterpart[old_file] != new_file)
		return fail(s->err, ST_CORRUPT,
			    "it names another file than other references to the same one do");
	s->counterpart[old_file] = new_file;
	s->result->references++;
	excuse(hash);
	if (!size.old.len || span_is_zero(size.old) || new_file == LEFT_OUT ||
	    plan_entry(s->new, new_file)->size == plan_entry(s->old, old_file)->size)
		return true;
	if (le64(size.new.data) != plan_entry(s->new, new_file)->size)
		return fail(s->err, ST_CORRUPT,
			    "its size field is not the length of the file that it names");
	excuse(size);
	return true;
}

static bool excuse_field(struct walk *w, struct pair p, const struct field *field)
{
	struct referee *r = &w->s->referee;
	struct pair bytes = pair_cut(p, field->at, field->len),
		    text = pair_at(bytes, span_string(bytes.old));

	switch (field->type) {
	case FIELD_CODE_OBJECT:
	case FIELD_CODE_BLOB:
		return follow(w, bytes, record_reference(w->old.events, &w->record, field),
			      pair_cut(p, field->size_at, field->size_at ? 8 : 0));
	case FIELD_HARDWARE_ID:
	case FIELD_IPC_HANDLE:
		excuse_zeros(r, bytes,
			     field->type == FIELD_IPC_HANDLE ? KIND_IPC_HANDLE : KIND_HARDWARE_ID);
		return true;
	case FIELD_LABEL:
	case FIELD_FILE_PATH:
		excuse_zeros(r, pair_cut(bytes, text.old.len, bytes.old.len - text.old.len),
			     KIND_LEFTOVER);
		bytes = text;
		break;
	case FIELD_UNREAD:
		break;
	default:
		return true;
	}
	if (!excuse_text(r, bytes, TEXT_HOST, KIND_EVENT_PATH))
		return false;
	excuse_identifiers(r, bytes);
	return true;
}

static bool excuse_unknown(struct walk *w, struct pair p)
{
	const struct process *process = w->old.events->process;

	for (size_t at = 0; (at = hash_net_find(&w->net, p.old, at)) < p.old.len; at += HASH_SIZE) {
		struct pair hash = pair_cut(p, at, HASH_SIZE);
		size_t file = process_find(process, STORE_CODE_OBJECTS, hash_at(hash.old.data));

		if (file == SIZE_MAX)
			file = process_find(process, STORE_BLOBS, hash_at(hash.old.data));
		if (!pair_equal(hash) && !plan_is_buffer(w->s->old, file) &&
		    !follow(w, hash, file, pair_cut(p, 0, 0)))
			return false;
	}
	if (w->record.understood)
		return true;
	if (!excuse_text(&w->s->referee, p, TEXT_HOST, KIND_EVENT_PATH))
		return false;
	excuse_identifiers(&w->s->referee, p);
	return true;
}

static bool compare_record(struct walk *w, struct pair p, bool is_tail)
{
	bool has_header = p.old.len >= RECORD_HEADER_SIZE && p.old.len <= RECORD_SIZE_MAX;

	w->record.fields.len = 0;
	if (p.old.len != p.new.len)
		return settle(&w->s->referee, p, "it");
	if (has_header && !record_parse(w->old.events, p.old, &w->record, w->s->err))
		return false;
	w->record.understood &= !is_tail;
	vec_each(field, &w->record.fields)
		if (!excuse_field(w, p, field))
			return false;
	return (pair_equal(p) || excuse_unknown(w, p)) && settle(&w->s->referee, p, "it");
}

static bool next_record(struct side *side, struct span *record_ret, struct error *err)
{
	if (!side->rest.len) {
		if (!records_next(&side->stream, err))
			return false;
		side->rest = side->stream.batch;
	}
	*record_ret = side->rest.len ? record_take(&side->rest) : side->rest;
	return true;
}

static bool load_range(struct side *side, uint64_t from, uint64_t to, struct span *bytes_ret,
		       struct error *err)
{
	bool ok = buf_reset(&side->stream.buffer, to - from, err) &&
		  reader_read(&side->stream.reader, from, buf_span(&side->stream.buffer), err);

	*bytes_ret = buf_span(&side->stream.buffer);
	return ok;
}

static bool compare_ends(struct walk *w)
{
	struct session *s = w->s;
	const struct events *old = w->old.events, *new = w->new.events;
	struct pair p;

	if (!load_range(&w->old, 0, EVENTS_HEADER_SIZE, &p.old, s->err) ||
	    !load_range(&w->new, 0, EVENTS_HEADER_SIZE, &p.new, s->err) ||
	    !settle(&s->referee, p, "the header"))
		return false;
	if (!new->tail && (old->tail == TAIL_CORRUPT ? asked_to_remove(&s->referee, KIND_UNREADABLE)
						     : may_remove(&s->referee, KIND_LEFTOVER)))
		return true;
	return load_range(&w->old, old->whole_len, w->old.stream.reader.size, &p.old, s->err) &&
	       load_range(&w->new, new->whole_len, w->new.stream.reader.size, &p.new, s->err) &&
	       (compare_record(w, p, true) ||
		fail_in(s->err, "what follows the last whole record"));
}

static bool walk_records(struct walk *w, size_t file)
{
	struct session *s = w->s;
	struct pair p;

	for (uint64_t number = 0;; number++) {
		if (!next_record(&w->old, &p.old, s->err) || !next_record(&w->new, &p.new, s->err))
			return false;
		if (!p.old.len && !p.new.len)
			return compare_ends(w) || note_difference(s, s->old, file);
		s->result->records += p.old.len && !record_is_trailer(p.old);
		if (compare_record(w, p, false))
			continue;
		error_prefix(s->err, "record %zu (call %u)", number,
			     record_id(p.old.len ? p.old : p.new));
		if (!note_difference(s, s->old, file))
			return false;
		if (p.old.len != p.new.len) /* the rest would only repeat it */
			return true;
	}
}

bool compare_events(struct session *s, size_t process)
{
	struct walk w = { s,
			  { &s->old->processes[process].events },
			  { &s->new->processes[process].events } };
	bool ok = hash_net_build(&w.net, w.old.events->process, s->err) &&
		  records_open(w.old.events, &w.old.stream, s->err);

	if (ok) {
		ok = records_open(w.new.events, &w.new.stream, s->err) &&
		     records_close(
			     &w.new.stream,
			     walk_records(&w, plan_index(s->old, w.old.events->process->events)),
			     s->err);
		ok = records_close(&w.old.stream, ok, s->err);
	}
	hash_net_free(&w.net);
	free(w.record.fields.at);
	return ok;
}
