/* In a record, hashes and their sizes follow the files, identifiers and stack bytes may become
 * zeros, paths masks, and names their aliases. A download may become a wait. */
#include "compare/records.h"

#include "capture/allocations.h"
#include "compare/explain_text.h"

#define SIZE_FIELD 8
/* Among device properties, so many printable bytes in a row are left over from the stack. */
#define SHORTEST_STACK_TEXT 8

static uint64_t sequence_of(struct span record)
{
	return record.len >= RECORD_HEADER_SIZE ? record_sequence(record) : 0;
}

static bool note_link(struct record_walk *w, struct link link, uint64_t sequence)
{
	struct log_facts *facts = w->facts;
	size_t number;

	if (!table_add(&facts->link_keys, SPAN_OF_OBJECT(link), &number, w->c->err))
		return false;
	if (number == facts->links.len &&
	    !vec_push(&facts->links, w->c->err,
		      (struct counted_link){ .link = link, .sequence = sequence }))
		return false;
	facts->links.at[number].count++;
	facts->links.at[number].sequence = min_size(facts->links.at[number].sequence, sequence);
	return true;
}

static bool note_hash(struct record_walk *w, struct pair p, const struct field *field)
{
	struct link link = { .old = hash_at(p.old.data + field->at),
			     .new = hash_at(p.new.data + field->at),
			     .type = field->type,
			     .use = field->use };

	if (hash_is_none(link.old))
		return true;
	if (w->kept_data && USE_BIT(field->use) & USES_OF_DATA)
		link.kept = kept_buffer_number(w->kept_data, sequence_of(p.old));
	restore(pair_cut(p, field->at, HASH_SIZE));
	if (field->size_at) {
		link.old_size = le64(p.old.data + field->size_at);
		link.new_size = le64(p.new.data + field->size_at);
		restore(pair_cut(p, field->size_at, SIZE_FIELD));
	}
	return note_link(w, link, sequence_of(p.old));
}

/* Notes a lookup, once for each key: the old and new name, and for a kernel also the old and new
 * hash of its code. */
static bool note_name(struct record_walk *w, struct pair p, const struct field *field)
{
	struct pair name = pair_cut(p, field->at, field->len);
	bool is_variable = field->use == USE_VARIABLE;
	struct pair code = pair_cut(p, field->at + field->len, 0);
	struct error *err = w->c->err;
	size_t number, known = w->facts->names.len;

	if (is_variable)
		name = pair_at(name, span_string(name.old));
	else if (span_holds(p.old, field->at + field->len, HASH_SIZE))
		code = pair_cut(p, field->at + field->len, HASH_SIZE);
	w->key.len = 0;
	if (!buf_append(&w->key, name.old, err) || !buf_append(&w->key, mut_view(name.new), err) ||
	    !buf_append(&w->key, code.old, err) || !buf_append(&w->key, mut_view(code.new), err) ||
	    !table_add(&w->facts->name_keys, buf_span(&w->key), &number, err))
		return false;
	/* These names were checked in the first record that had them. */
	if (number < known) {
		restore(name);
		return true;
	}

	struct span key = w->facts->name_keys.keys.at[number];
	struct wanted_name wanted = { .old = span_cut(key, 0, name.old.len),
				      .new = span_cut(key, name.old.len, name.old.len),
				      .is_variable = is_variable,
				      .sequence = sequence_of(p.old) };
	if (code.old.len) {
		wanted.old_code = hash_at(code.old.data);
		wanted.new_code = hash_at(code.new.data);
	}
	return explain_cut_aliases(w->c, name) && vec_push(&w->facts->names, err, wanted);
}

static bool explain_device_name(struct checker *c, struct pair field)
{
	struct pair name = pair_at(field, span_string(field.old));
	bool is_real = name.old.len < field.old.len && span_printable(name.old) == name.old.len &&
		       (span_starts(name.old, "AMD ") || span_starts(name.old, "gfx"));

	explain_zeros(c, pair_from(field, name.old.len), by_default(KIND_LEFTOVER));
	if (is_real && span_is_zero(mut_view(name.new)))
		return fail(c->err, ST_CORRUPT, "a device's name is gone");
	explain_zeros(c, name, by_default(KIND_LEFTOVER));
	return true;
}

static void explain_stack_text(struct checker *c, struct pair p)
{
	for (size_t at = 0, len; at < p.old.len; at += len + 1) {
		len = span_printable(span_from(p.old, at));
		for (size_t i = at; len >= SHORTEST_STACK_TEXT && i < at + len; i++)
			explain_zeros(c, pair_cut(p, i, 1), by_default(KIND_LEFTOVER));
	}
}

static bool explain_path(struct checker *c, struct pair field, struct removal removal)
{
	struct pair path = pair_at(field, span_string(field.old));

	explain_zeros(c, pair_from(field, path.old.len), by_default(KIND_LEFTOVER));
	if (!explain_file_name(c, path, removal))
		return false;
	explain_identifiers(c, path);
	return true;
}

static bool explain_field(struct checker *c, struct pair bytes, const struct field *field)
{
	struct text argument = { .bytes = bytes,
				 .form = TEXT_HOST,
				 .removal = on_request(KIND_EVENT_PATH) };

	switch (field->type) {
	case FIELD_HARDWARE_ID:
		explain_zeros(c, bytes, by_default(KIND_HARDWARE_ID));
		return true;
	case FIELD_IPC_HANDLE:
		explain_zeros(c, bytes, by_default(KIND_IPC_HANDLE));
		return true;
	case FIELD_RESERVED:
		explain_zeros(c, bytes, by_default(KIND_LEFTOVER));
		return true;
	case FIELD_DEVICE_NAME:
		return explain_device_name(c, bytes);
	case FIELD_LABEL:
		return explain_path(c, bytes, by_default(KIND_EVENT_PATH));
	case FIELD_FILE_PATH:
		return explain_path(c, bytes, on_request(KIND_EVENT_PATH));
	case FIELD_ARGUMENT:
		/* Under that option, the old record has its zeros by now. */
		if (!rules_allow(c->rules, on_request(KIND_ARGUMENT)))
			explain_zeros(c, bytes, on_request(KIND_ARGUMENT));
		return explain_paths(c, &argument);
	case FIELD_UNREAD:
		return explain_host_text(c, bytes, by_default(KIND_EVENT_PATH));
	case FIELD_NAME:
		if (field->use == USE_VARIABLE)
			explain_zeros(c, pair_from(bytes, span_string(bytes.old).len),
				      by_default(KIND_LEFTOVER));
		return pair_equal(bytes) ||
		       fail(c->err, ST_CORRUPT, "a name differs%s",
			    c->map ? ", and not as the map says"
				   : "; after a --rename, compare needs --map");
	default:
		return true;
	}
}

static bool may_be_cleared(const struct rules *rules, enum field_type type)
{
	switch (type) {
	case FIELD_HARDWARE_ID:
		return rules_allow(rules, by_default(KIND_HARDWARE_ID));
	case FIELD_IPC_HANDLE:
		return rules_allow(rules, by_default(KIND_IPC_HANDLE));
	case FIELD_DEVICE_NAME:
	case FIELD_RESERVED:
	case FIELD_LABEL:
	case FIELD_FILE_PATH:
		return rules_allow(rules, by_default(KIND_LEFTOVER));
	default:
		return false;
	}
}

/* Whether a stray hash overlaps stack bytes or an identifier that became zeros. It is then no
 * reference. */
static bool is_cleared(const struct record_walk *w, struct pair p, size_t from)
{
	for (size_t at = from; at < from + HASH_SIZE; at++)
		if (p.old.data[at] && !p.new.data[at] &&
		    may_be_cleared(w->c->rules, record_field_at(&w->record, at)))
			return true;
	return false;
}

static bool starts_hash_field(const struct record *record, size_t at)
{
	vec_each(field, &record->fields)
		if (field_is_hash(field) && field->at == at)
			return true;
	return false;
}

static bool has_net(struct record_walk *w)
{
	return w->net.process || hash_net_build(&w->net, w->events->process, w->c->err);
}

/* In a tail, whose fields are only a guess, a hash counts wherever it starts. */
static size_t next_stray(const struct record_walk *w, struct span bytes, size_t from, enum use use)
{
	return use == USE_IN_TAIL ? hash_net_find(&w->net, bytes, from)
				  : hash_net_next_stray(&w->net, &w->record, from);
}

/* Notes stray hashes: those of stored files, where the call table knows of none. */
static bool note_strays(struct record_walk *w, struct pair p, size_t from, enum use use)
{
	if (!has_net(w))
		return false;
	for (size_t at = from; (at = next_stray(w, p.old, at, use)) < p.old.len; at += HASH_SIZE) {
		struct field field = { .at = (uint32_t)at,
				       .type = FIELD_CODE_OBJECT,
				       .use = (uint8_t)use };

		if (!starts_hash_field(&w->record, at) && !is_cleared(w, p, at) &&
		    !note_hash(w, p, &field))
			return false;
	}
	return true;
}

static bool explain_fields(struct record_walk *w, struct pair p)
{
	vec_each(field, &w->record.fields)
		if (!explain_field(w->c, pair_cut(p, field->at, field->len), field))
			return false;
	return true;
}

/* An identifier may run into a field, and each of the two is explained only as a whole. So the
 * identifiers are judged on a copy of their own. */
static bool explain_unknown_record(struct record_walk *w, struct pair p, struct pair body)
{
	kind_set kept = w->c->kept;

	w->key.len = 0;
	if (!buf_append(&w->key, mut_view(body.new), w->c->err))
		return false;
	explain_identifiers(w->c, (struct pair){ .old = body.old, .new = buf_mut(&w->key) });
	w->c->kept = kept;
	if (!explain_fields(w, p))
		return false;
	for (size_t at = 0; at < body.old.len; at++)
		if (w->key.data[at] == body.old.data[at])
			explain(w->c, pair_cut(body, at, 1), by_default(KIND_HARDWARE_ID));
	return explain_host_text(w->c, body, on_request(KIND_EVENT_PATH));
}

static bool explain_rest(struct record_walk *w, struct pair p, struct pair body)
{
	if (!(w->record.understood ? explain_fields(w, p) : explain_unknown_record(w, p, body)))
		return false;
	/* Last, since an identifier that goes on past the field is explained only as a whole. */
	vec_each(field, &w->record.fields)
		if (field->type == FIELD_UNREAD)
			explain_stack_text(w->c, pair_cut(p, field->at, field->len));
	return true;
}

static bool has_lost_name(struct pair p, const struct field *field)
{
	return field->use == USE_VARIABLE && p.old.data[field->at] &&
	       span_is_zero(mut_view(mut_cut(p.new, field->at, field->len)));
}

/* Whether nothing uses the variable is for check_variables to say. */
static bool explain_lost_name(struct record_walk *w, struct pair p, const struct field *field)
{
	struct ranges *addresses = &w->facts->nameless_variables;
	struct range device = variable_range(&w->record);
	uint64_t host;

	record_number(&w->record, FIELD_SYMBOL, &host);
	explain(w->c, pair_cut(p, field->at, field->len), on_request(KIND_UNUSED));
	return require_options(w->c, ranges_add(addresses, host, host != 0, w->c->err) &&
					     ranges_add(addresses, device.from,
							device.to - device.from, w->c->err));
}

static bool note_fields(struct record_walk *w, struct pair p)
{
	vec_each(field, &w->record.fields) {
		if (field_is_hash(field) && !note_hash(w, p, field))
			return false;
		if (field->type != FIELD_NAME || !field->use)
			continue;
		if (has_lost_name(p, field)) {
			if (!explain_lost_name(w, p, field))
				return false;
		} else if (w->wants_names && !note_name(w, p, field)) {
			return false;
		}
	}
	return true;
}

/* A download that had a hash may become a wait for the same stream. This turns the wait back into
 * the download with a zero hash, as release 0.2.0 wrote it, so that links.c checks both alike. */
static bool explain_wait(struct record_walk *w, struct pair p)
{
	const struct record *was = &w->record;
	const struct field *hash = was->fields.at, *stream = stream_wait_call->fields;
	uint64_t old_stream;

	if (!was->understood || !was->call || was->call->shape != SHAPE_COPY || !was->fields.len ||
	    hash->use != USE_EXPECTED || span_is_zero(field_bytes(was, hash)) ||
	    numbering_call(&w->events->numbering, record_id(mut_view(p.new)), p.new.len) !=
		    stream_wait_call)
		return fail(w->c->err, ST_CORRUPT, "it is missing, or another stands in its place");
	record_number(was, FIELD_STREAM, &old_stream);
	if (record_failed(mut_view(p.new)) || le64(p.new.data + stream->at) != old_stream ||
	    !span_is_zero(span_from(mut_view(p.new), stream->at + stream->len)))
		return fail(w->c->err, ST_CORRUPT,
			    "it became a wait, but not just for its own stream");
	restore(p);
	mut_fill(mut_cut(p.new, hash->at, hash->len), 0);
	return true;
}

bool compare_record(struct record_walk *w, struct pair p)
{
	struct range memory;

	if (!record_parse(&w->events->numbering, p.old, &w->record, w->c->err) ||
	    (record_id(p.old) != record_id(mut_view(p.new)) && !explain_wait(w, p)) ||
	    !note_fields(w, p))
		return false;
	/* Where the layout is unknown, an allocation is only a guess. */
	if (w->wants_allocations && w->record.understood &&
	    record_allocation(&w->record, &memory) &&
	    !ranges_add(&w->facts->allocations, memory.from, memory.to - memory.from, w->c->err))
		return false;
	if (w->record.understood && pair_equal(p))
		return true;
	return require_options(w->c, note_strays(w, p, RECORD_HEADER_SIZE, USE_UNKNOWN) &&
					     explain_rest(w, p, pair_from(p, RECORD_HEADER_SIZE)) &&
					     require_equal(w->c, p, "it"));
}

bool explain_tail(struct record_walk *w, struct pair p, bool is_first)
{
	w->record.fields.len = 0;
	if (is_first && w->events->tail == TAIL_TORN && p.old.len >= RECORD_HEADER_SIZE &&
	    !record_parse(&w->events->numbering, p.old, &w->record, w->c->err))
		return false;
	if (!has_net(w))
		return false;
	w->record.understood = false;
	vec_each(field, &w->record.fields) {
		field->use = USE_IN_TAIL;
		if (field_is_hash(field) && hash_net_find(&w->net, p.old, field->at) == field->at &&
		    !note_hash(w, p, field))
			return false;
	}
	return explain_cut_aliases(w->c, p) &&
	       note_strays(w, p, is_first ? RECORD_HEADER_SIZE : 0, USE_IN_TAIL) &&
	       explain_rest(w, p, p);
}

static bool note_cut_link(struct record_walk *w, struct span record, const struct field *field)
{
	struct link link = { .old = hash_at(record.data + field->at),
			     .type = field->type,
			     .use = field->use,
			     .is_cut = true };

	return note_link(w, link, record_sequence(record));
}

bool note_cut_record(struct record_walk *w, struct span record)
{
	if (!record_parse(&w->events->numbering, record, &w->record, w->c->err) || !has_net(w))
		return false;
	vec_each(field, &w->record.fields)
		if (field_is_hash(field) && !note_cut_link(w, record, field))
			return false;
	for (size_t at = 0; (at = hash_net_next_stray(&w->net, &w->record, at)) < record.len;
	     at += HASH_SIZE)
		if (!note_cut_link(w, record,
				   &(struct field){ .at = (uint32_t)at,
						    .type = FIELD_CODE_OBJECT,
						    .use = USE_UNKNOWN }))
			return false;
	return true;
}

void record_walk_free(struct record_walk *w)
{
	record_free(&w->record);
	hash_net_free(&w->net);
	buf_free(&w->key);
}
