#include "engine/log_index.h"

#include "capture/allocations.h"
#include "capture/regions.h"
#include "detect/record.h"
#include "engine/values.h"
#include "engine/whole_log.h"

/* Each distinct thing that the records of a piece mention is counted under a key: a byte for its
 * use, then the bytes below. */
enum subject {
	SUBJECT_FILE,    /* the field's type, a hash, and what is kept */
	SUBJECT_NAME,    /* a name, and the hash of its code */
	SUBJECT_UNKNOWN, /* a call's id */
	SUBJECT_COUNT,
};

struct mention {
	uint64_t count;
	uint64_t sequence; /* the lowest; only of a file in a field */
	struct range first;
};

struct mentions {
	struct table keys;
	VEC(struct mention) list;
};

struct piece_index {
	const struct log_index *log;
	struct buf key;
	struct mentions mentions[SUBJECT_COUNT];
	struct ranges allocations;
	VEC(struct registered_variable) variables;
	uint64_t records, bytes;
	struct whole_log whole;
	struct log_times times;
	uint64_t last_launch;
	size_t last_kernel; /* 1 + a number in the names, or 0 */
};

struct indexing {
	struct index *index;
	struct mentions all[SUBJECT_COUNT]; /* of the log whose pieces are being gathered */
};

static bool mention(struct mentions *m, struct span key, struct mention seen, size_t *number_ret,
		    struct error *err)
{
	if (!table_add(&m->keys, key, number_ret, err))
		return false;
	if (*number_ret == m->list.len)
		return vec_push(&m->list, err, seen);

	struct mention *known = &m->list.at[*number_ret];
	if (!known->count)
		known->first = seen.first;
	known->count += seen.count;
	known->sequence = min_size(known->sequence, seen.sequence);
	return true;
}

static bool mention_file(struct mentions *files, const struct field *field, const uint8_t *hash,
			 uint32_t kept, struct mention seen, struct error *err)
{
	uint8_t key[2 + HASH_SIZE + sizeof kept] = { field->use, field->type };
	size_t number;

	memcpy(key + 2, hash, HASH_SIZE);
	put_le(key + 2 + HASH_SIZE, sizeof kept, kept);
	return hash_is_none(hash_at(hash)) ||
	       mention(files, SPAN_OF_OBJECT(key), seen, &number, err);
}

static struct mention mention_at(uint64_t offset, size_t len, bool stays)
{
	return (struct mention){ .count = stays, .first = { offset, offset + len } };
}

static bool add_variable(struct piece_index *p, const struct record *record, struct span name,
			 struct error *err)
{
	struct registered_variable variable = { .name = digest_of(name),
						.device = variable_range(record) };

	record_number(record, FIELD_SYMBOL, &variable.host);
	return vec_push(&p->variables, err, variable);
}

static bool mention_name(struct piece_index *p, const struct record *record,
			 const struct field *field, struct error *err)
{
	struct span name = field_name(record, field);
	const struct field *code = field + 1;
	bool has_code = field->use != USE_VARIABLE &&
			code < record->fields.at + record->fields.len && field_is_hash(code);
	uint64_t sequence = record_sequence(record->bytes);
	size_t number;

	if (!field->use || !name.len)
		return true;
	if (field->use == USE_VARIABLE && !add_variable(p, record, name, err))
		return false;
	if (!buf_reset(&p->key, 1 + name.len + HASH_SIZE, err))
		return false;
	p->key.data[0] = field->use;
	memcpy(p->key.data + 1, name.data, name.len);
	hash_put(p->key.data + 1 + name.len,
		 has_code ? hash_at(record->bytes.data + code->at) : (struct hash){ 0 });
	if (!mention(&p->mentions[SUBJECT_NAME], buf_span(&p->key),
		     mention_at(record->offset + field->at, name.len, true), &number, err))
		return false;
	if (field->use == USE_LAUNCH && sequence >= p->last_launch) {
		p->last_launch = sequence;
		p->last_kernel = number + 1;
	}
	return true;
}

static bool index_references(struct piece_index *p, const struct record *record, bool stays,
			     struct error *err)
{
	const struct field stray = { .use = USE_UNKNOWN };

	vec_each(field, &record->fields) {
		struct mention seen = mention_at(record->offset + field->at, HASH_SIZE, stays);

		seen.sequence = record_sequence(record->bytes);
		if (field_is_hash(field) &&
		    !mention_file(&p->mentions[SUBJECT_FILE], field, record->bytes.data + field->at,
				  kept_of_field(p->log, field, seen.sequence), seen, err))
			return false;
	}
	for (size_t at = 0;
	     (at = hash_net_next_stray(&p->log->net, record, at)) < record->bytes.len;
	     at += HASH_SIZE) {
		/* Stack bytes can hold a hash. If they go, it names nothing. */
		if (stays && record_zeroed_kinds(record, (struct range){ at, at + HASH_SIZE }) &
				     p->log->safe_removals)
			continue;
		if (!mention_file(&p->mentions[SUBJECT_FILE], &stray, record->bytes.data + at,
				  KEPT_NOTHING, mention_at(record->offset + at, HASH_SIZE, stays),
				  err))
			return false;
	}
	return true;
}

static bool index_staying_record(struct piece_index *p, const struct record *record,
				 struct error *err)
{
	struct span bytes = record->bytes;
	struct range addresses;
	size_t number;

	p->bytes += bytes.len;
	p->times.latest = max_size(p->times.latest, (uint64_t)record_time(bytes));
	p->times.has_threads |= le64(record_thread(bytes).data) != 0;
	if (record_is_of_allocator(bytes) &&
	    !vec_push(&p->times.of_allocator, err, record_time(bytes)))
		return false;
	if (record_is_trailer(bytes))
		return true;
	p->records++;
	vec_each(field, &record->fields)
		if (field->type == FIELD_NAME && !mention_name(p, record, field, err))
			return false;
	if (!record->understood)
		return mention(&p->mentions[SUBJECT_UNKNOWN], span_cut(bytes, 0, RECORD_ID_SIZE),
			       mention_at(record->offset, bytes.len, true), &number, err);
	return !record_allocation(record, &addresses) ||
	       ranges_add(&p->allocations, addresses.from, addresses.to - addresses.from, err);
}

static bool index_record(void *context, const struct record *record, struct error *err)
{
	struct piece_index *p = context;
	bool stays = record_stays(p->log, record->bytes, record->offset);

	whole_log_count(&p->whole, record);
	return index_references(p, record, stays, err) &&
	       (!stays || index_staying_record(p, record, err));
}

static bool index_tail_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct piece_index *p = context;
	const struct field stray = { .use = USE_IN_TAIL };
	size_t from = hash_net_tail_start(offset);

	offset += p->log->events.whole_len;
	for (size_t at = from; (at = hash_net_find(&p->log->net, chunk, at)) < chunk.len;
	     at += HASH_SIZE)
		if (!mention_file(&p->mentions[SUBJECT_FILE], &stray, chunk.data + at, KEPT_NOTHING,
				  mention_at(offset + at, HASH_SIZE, true), err))
			return false;
	return true;
}

static struct piece_index *index_of_piece(const struct indexing *indexing,
					  const struct log_piece *piece)
{
	struct piece_index *p = piece->state;

	p->log = &indexing->index->processes[piece->process].log;
	return p;
}

static bool index_batch(void *context, const struct log_piece *piece, struct mut_span batch,
			uint64_t offset, struct error *err)
{
	struct piece_index *p = index_of_piece(context, piece);
	struct record_visitor visitor = { .each = index_record,
					  .context = p,
					  .omits_arguments = true };

	return records_decode(&p->log->events, mut_view(batch), offset, visitor, err);
}

static bool index_tail(void *context, const struct log_piece *piece, struct error *err)
{
	struct piece_index *p = index_of_piece(context, piece);
	struct reader tail;

	return tail_open(&p->log->events, &tail, err) &&
	       reader_close(&tail, reader_stream(&tail, HASH_SIZE - 1, index_tail_chunk, p, err),
			    err);
}

static void mentions_free(struct mentions mentions[SUBJECT_COUNT])
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		table_free(&mentions[subject].keys);
		free(mentions[subject].list.at);
		mentions[subject] = (struct mentions){ 0 };
	}
}

static void piece_index_free(void *state)
{
	struct piece_index *p = state;

	mentions_free(p->mentions);
	buf_free(&p->key);
	free(p->allocations.at);
	free(p->variables.at);
	free(p->times.of_allocator.at);
}

static struct lookup lookup_of(struct span key, struct mention seen)
{
	return (struct lookup){ .name = span_cut(key, 1, key.len - 1 - HASH_SIZE),
				.code = hash_at(key.data + key.len - HASH_SIZE),
				.use = key.data[0],
				.count = seen.count,
				.offset = seen.first.from };
}

static bool add_piece(struct log_index *log, const struct log_piece *piece,
		      struct mentions all[SUBJECT_COUNT], struct error *err)
{
	const struct piece_index *p = piece->state;

	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		const struct mentions *m = &p->mentions[subject];

		for (size_t i = 0, number; i < m->list.len; i++) {
			if (!mention(&all[subject], m->keys.keys.at[i], m->list.at[i], &number,
				     err))
				return false;
			if (subject != SUBJECT_NAME || i + 1 != p->last_kernel ||
			    p->last_launch < log->last_launch)
				continue;
			log->last_launch = p->last_launch;
			log->last_kernel =
				lookup_of(all[subject].keys.keys.at[number], m->list.at[i]).name;
		}
	}
	vec_each(range, &p->allocations)
		if (!ranges_add(&log->allocations, range->from, range->to - range->from, err))
			return false;
	vec_each(variable, &p->variables)
		if (!vec_push(&log->variables, err, *variable))
			return false;
	vec_each(time, &p->times.of_allocator)
		if (!vec_push(&log->times.of_allocator, err, *time))
			return false;
	log->times.latest = max_size(log->times.latest, p->times.latest);
	log->times.has_threads |= p->times.has_threads;
	value_tally_add(&log->values, &piece->values);
	if (!piece->is_tail)
		log->piece_bytes[piece->number] = p->bytes;
	log->records += p->records;
	return true;
}

static int by_hash_and_use(const void *first, const void *second)
{
	const struct reference *a = first, *b = second;
	int order = hash_order(a->hash, b->hash);

	order = order ? order : order_of(a->use, b->use);
	order = order ? order : order_of(a->type, b->type);
	return order ? order : order_of(a->kept, b->kept);
}

const struct reference *index_reference(const struct log_index *log, struct hash hash,
					const struct field *field, uint32_t kept)
{
	struct reference key = {
		.hash = hash, .use = field->use, .type = field->type, .kept = kept
	};
	size_t at = vec_first_from(&log->references, &key, by_hash_and_use);

	return at < log->references.len && by_hash_and_use(&log->references.at[at], &key) == 0
		       ? &log->references.at[at]
		       : NULL;
}

static bool add_reference(struct log_index *log, struct span key, struct mention seen,
			  struct error *err)
{
	struct field field = { .use = key.data[0], .type = key.data[1] };
	struct reference r = { .hash = hash_at(key.data + 2),
			       .use = field.use,
			       .type = field.type,
			       .kept = le32(key.data + 2 + HASH_SIZE),
			       .count = seen.count,
			       .offset = seen.first.from,
			       .sequence = seen.sequence };

	/* A hash of unknown meaning may be that of either store's file. */
	field.type = field.type ? field.type : FIELD_CODE_OBJECT;
	r.file = field_reference(&log->events, &field, r.hash);
	if (reference_lacks_content(log, &r))
		log->lacks_contents |= r.count > 0;
	else if (r.file == NO_FILE)
		log->missing_files += r.count;
	return vec_push(&log->references, err, r);
}

static bool finish_log(struct log_index *log, const struct mentions all[SUBJECT_COUNT],
		       struct error *err)
{
	const struct mentions *files = &all[SUBJECT_FILE], *names = &all[SUBJECT_NAME],
			      *unknown = &all[SUBJECT_UNKNOWN];

	for (size_t i = 0; i < files->list.len; i++)
		if (!add_reference(log, files->keys.keys.at[i], files->list.at[i], err))
			return false;
	for (size_t i = 0; i < names->list.len; i++)
		if (!vec_push(&log->lookups, err,
			      lookup_of(names->keys.keys.at[i], names->list.at[i])))
			return false;
	for (size_t i = 0; i < unknown->list.len; i++)
		if (!vec_push(&log->unknown_calls, err,
			      (struct unknown_call){ .id = record_id(unknown->keys.keys.at[i]),
						     .first = unknown->list.at[i].first }))
			return false;
	vec_sort(&log->references, by_hash_and_use);
	ranges_join(&log->allocations);
	return true;
}

static bool gather_piece(void *context, const struct log_piece *piece, struct error *err)
{
	struct indexing *indexing = context;
	struct process_index *process = &indexing->index->processes[piece->process];
	const struct piece_index *p = piece->state;
	struct log_index *log = &process->log;
	struct mentions *all = indexing->all;

	process->whole.version = log->events.numbering.version;
	process->whole.records = log->events.records;
	process->whole.argument_bytes += p->whole.argument_bytes;
	process->whole.name_bytes += p->whole.name_bytes;
	if (!add_piece(log, piece, all, err) || (piece->is_last && !finish_log(log, all, err)))
		return tree_blame(log->events.tree, log->events.process->events, err);
	if (piece->is_last) {
		log->names = all[SUBJECT_NAME].keys.text;
		all[SUBJECT_NAME].keys.text = (struct arena){ 0 };
		mentions_free(all);
	}
	return true;
}

bool index_logs(struct index *index, unsigned threads, const struct log_reader *also,
		struct error *err)
{
	struct indexing indexing = { .index = index };
	struct log_reader reader = { .context = &indexing,
				     .state_size = sizeof(struct piece_index),
				     .batch = index_batch,
				     .tail = index_tail,
				     .gather = gather_piece,
				     .free_state = piece_index_free,
				     .next = also };
	bool ok = logs_read(index, threads, &reader, err);

	mentions_free(indexing.all);
	return ok;
}

void log_index_free(struct log_index *log)
{
	log_cut_free(&log->cut);
	free(log->memory.at);
	free(log->times.of_allocator.at);
	hash_net_free(&log->net);
	free(log->references.at);
	free(log->lookups.at);
	free(log->unknown_calls.at);
	free(log->variables.at);
	table_free(&log->idle_variables);
	free(log->allocations.at);
	arena_free(&log->names);
}
