#include "engine/log_index.h"

#include "base/activity.h"
#include "base/workers.h"
#include "capture/allocations.h"

/* Each distinct thing that the records of a piece mention is counted under a key: a byte for its
 * use, then the bytes below. */
enum subject {
	SUBJECT_FILE,    /* the field's type, and a hash */
	SUBJECT_NAME,    /* a name, and the hash of its code */
	SUBJECT_UNKNOWN, /* a call's id */
	SUBJECT_COUNT,
};

struct mention {
	uint64_t count;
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
	uint64_t records, bytes, argument_bytes, name_bytes;
	uint64_t last_launch;
	size_t last_kernel; /* a number in the names, or NOT_IN_TABLE */
};

struct indexing {
	struct index *index;
	struct log_pieces pieces;
	struct piece_index *results; /* one for each piece */
};

bool log_pieces_add(struct log_pieces *pieces, const struct index *index, size_t process,
		    struct error *err)
{
	const struct log_index *log = &index->processes[process].log;

	for (size_t piece = 0; piece < log->events.piece_count + log->tail_stays; piece++)
		if (!vec_push(pieces, err,
			      (struct log_piece){ .process = process, .piece = piece }))
			return false;
	pieces->bytes += log->events.whole_len;
	return true;
}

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
	return true;
}

static bool mention_file(struct mentions *files, const struct field *field, const uint8_t *hash,
			 struct mention seen, struct error *err)
{
	uint8_t key[2 + HASH_SIZE] = { field->use, field->type };
	size_t number;

	memcpy(key + 2, hash, HASH_SIZE);
	return hash_is_none(hash_at(hash)) ||
	       mention(files, SPAN_OF_OBJECT(key), seen, &number, err);
}

static struct mention mention_at(uint64_t offset, size_t len, bool stays)
{
	return (struct mention){ .count = stays, .first = { offset, offset + len } };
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

	p->name_bytes += name.len;
	if (!field->use || !name.len)
		return true;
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
		p->last_kernel = number;
	}
	return true;
}

static bool index_references(struct piece_index *p, const struct record *record, bool stays,
			     struct error *err)
{
	const struct field stray = { .use = USE_UNKNOWN };

	vec_each(field, &record->fields)
		if (field_is_hash(field) &&
		    !mention_file(&p->mentions[SUBJECT_FILE], field, record->bytes.data + field->at,
				  mention_at(record->offset + field->at, HASH_SIZE, stays), err))
			return false;
	for (size_t at = 0;
	     (at = hash_net_next_stray(&p->log->net, record, at)) < record->bytes.len;
	     at += HASH_SIZE)
		if (!mention_file(&p->mentions[SUBJECT_FILE], &stray, record->bytes.data + at,
				  mention_at(record->offset + at, HASH_SIZE, stays), err))
			return false;
	return true;
}

static bool index_staying_record(struct piece_index *p, const struct record *record,
				 struct error *err)
{
	struct span bytes = record->bytes;
	struct range addresses;
	size_t number;

	p->bytes += bytes.len;
	if (record_is_trailer(bytes))
		return true;
	p->records++;
	p->argument_bytes += record->omitted_bytes;
	vec_each(field, &record->fields) {
		p->argument_bytes += field->type == FIELD_ARGUMENT ? field->len : 0;
		if (field->type == FIELD_NAME && !mention_name(p, record, field, err))
			return false;
	}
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

	return index_references(p, record, stays, err) &&
	       (!stays || index_staying_record(p, record, err));
}

static bool index_tail_chunk(void *context, struct span chunk, uint64_t offset, struct error *err)
{
	struct piece_index *p = context;
	const struct field stray = { .use = USE_IN_TAIL };

	offset += p->log->events.whole_len;
	for (size_t at = 0; (at = hash_net_find(&p->log->net, chunk, at)) < chunk.len;
	     at += HASH_SIZE)
		if (!mention_file(&p->mentions[SUBJECT_FILE], &stray, chunk.data + at,
				  mention_at(offset + at, HASH_SIZE, true), err))
			return false;
	return true;
}

static bool index_piece(struct task task, struct error *err)
{
	const struct indexing *indexing = task.context;
	struct log_piece piece = indexing->pieces.at[task.index];
	const struct log_index *log = &indexing->index->processes[piece.process].log;
	/* On the stack meanwhile, where it shares no cache line with another thread's. */
	struct piece_index p = { .log = log, .last_kernel = NOT_IN_TABLE };
	struct record_visitor visitor = { .each = index_record,
					  .context = &p,
					  .omits_arguments = true };
	struct reader tail;
	bool ok;

	if (piece_is_tail(log, piece.piece))
		ok = tail_open(&log->events, &tail, err) &&
		     reader_close(&tail,
				  reader_stream(&tail, HASH_SIZE - 1, index_tail_chunk, &p, err),
				  err);
	else
		ok = piece_decode(&log->events, piece.piece, visitor, err);
	buf_free(&p.key);
	indexing->results[task.index] = p;
	return ok;
}

static void mentions_free(struct mentions *m)
{
	table_free(&m->keys);
	free(m->list.at);
}

static struct lookup lookup_of(struct span key, struct mention seen)
{
	return (struct lookup){ .name = span_cut(key, 1, key.len - 1 - HASH_SIZE),
				.code = hash_at(key.data + key.len - HASH_SIZE),
				.use = key.data[0],
				.count = seen.count,
				.offset = seen.first.from };
}

static bool add_piece(struct log_index *log, size_t piece, const struct piece_index *p,
		      struct mentions all[SUBJECT_COUNT], struct error *err)
{
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++) {
		const struct mentions *m = &p->mentions[subject];

		for (size_t i = 0, number; i < m->list.len; i++) {
			if (!mention(&all[subject], m->keys.keys.at[i], m->list.at[i], &number,
				     err))
				return false;
			if (subject != SUBJECT_NAME || i != p->last_kernel ||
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
	if (!piece_is_tail(log, piece))
		log->piece_bytes[piece] = p->bytes;
	log->records += p->records;
	log->argument_bytes += p->argument_bytes;
	log->name_bytes += p->name_bytes;
	return true;
}

static int by_hash_and_use(const void *first, const void *second)
{
	const struct reference *a = first, *b = second;
	int order = hash_order(a->hash, b->hash);

	order = order ? order : order_of(a->use, b->use);
	return order ? order : order_of(a->type, b->type);
}

const struct reference *index_reference(const struct log_index *log, struct hash hash,
					const struct field *field)
{
	struct reference key = { .hash = hash, .use = field->use, .type = field->type };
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
			       .count = seen.count,
			       .offset = seen.first.from };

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

/* Adds up the pieces of one log, from *next on. */
static bool join_pieces(const struct indexing *indexing, size_t *next, struct error *err)
{
	const struct log_piece *pieces = indexing->pieces.at;
	size_t process = pieces[*next].process;
	struct log_index *log = &indexing->index->processes[process].log;
	struct mentions all[SUBJECT_COUNT] = { 0 };
	bool ok = true;

	for (; ok && *next < indexing->pieces.len && pieces[*next].process == process; ++*next)
		ok = add_piece(log, pieces[*next].piece, &indexing->results[*next], all, err);
	ok = ok && finish_log(log, all, err);
	log->names = all[SUBJECT_NAME].keys.text;
	all[SUBJECT_NAME].keys.text = (struct arena){ 0 };
	for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
		mentions_free(&all[subject]);
	return ok || tree_blame(log->events.tree, log->events.process->events, err);
}

bool index_logs(struct index *index, unsigned threads, struct error *err)
{
	struct indexing indexing = { .index = index };
	bool ok = true;

	for (size_t i = 0; ok && i < index->capture->processes.len; i++)
		ok = log_pieces_add(&indexing.pieces, index, i, err);
	activity_begin("reading events", indexing.pieces.bytes);
	ok = ok &&
	     (indexing.results = alloc_array(indexing.pieces.len, sizeof *indexing.results, err)) &&
	     workers_run(threads, indexing.pieces.len, index_piece, NULL, &indexing, err);
	for (size_t next = 0; ok && next < indexing.pieces.len;)
		ok = join_pieces(&indexing, &next, err);
	for (size_t i = 0; indexing.results && i < indexing.pieces.len; i++) {
		for (enum subject subject = 0; subject < SUBJECT_COUNT; subject++)
			mentions_free(&indexing.results[i].mentions[subject]);
		free(indexing.results[i].allocations.at);
	}
	free(indexing.results);
	free(indexing.pieces.at);
	return ok;
}

void log_index_free(struct log_index *log)
{
	free(log->cut.kept.at);
	hash_net_free(&log->net);
	free(log->references.at);
	free(log->lookups.at);
	free(log->unknown_calls.at);
	free(log->allocations.at);
	arena_free(&log->names);
}
