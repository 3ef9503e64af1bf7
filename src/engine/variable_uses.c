#include "engine/variable_uses.h"

#include "capture/allocations.h"
#include "detect/record.h"
#include "engine/log_pass.h"

/* The addresses of one log's variables, and which of them a record has named. */
struct variable_places {
	struct ranges places; /* joined */
	bool *is_named;
};

struct variable_search {
	struct index *index;
	struct variable_places *logs; /* one for each process */
};

struct piece_search {
	const struct variable_search *search;
	size_t process;
	bool *is_named;
};

/* An address that a scrub would take out of the record is no use of its variable. */
static bool stays_as_pointer(const struct log_index *log, const struct record *record, size_t at)
{
	return word_may_be_pointer(record, at) &&
	       !(record_zeroed_kinds(record, (struct range){ at, at + POINTER_SIZE }) &
		 log->safe_removals);
}

/* `at` is where the word starts. */
static void look_up(struct piece_search *p, const struct record *record, uint64_t word, size_t at)
{
	const struct ranges *places = &p->search->logs[p->process].places;
	size_t i = ranges_after(places, word);

	if (i < places->len && places->at[i].from <= word && !p->is_named[i])
		p->is_named[i] =
			stays_as_pointer(&p->search->index->processes[p->process].log, record, at);
}

/* A pointer may stand at any offset of a structure. Replay also joins two arguments to one. */
static bool search_record(void *context, const struct record *record, struct error *err)
{
	struct piece_search *p = context;
	const struct log_index *log = &p->search->index->processes[p->process].log;
	const struct ranges *places = &p->search->logs[p->process].places;
	uint64_t lowest = places->at[0].from, extent = places->at[places->len - 1].to - lowest;
	struct span bytes = record->bytes;

	(void)err;
	/* --remove buffer turns a compared download into a wait, which has no pointers. */
	if (!record_stays(log, bytes, record->offset) || record->call == register_variable_call ||
	    (log->loses_buffers && record_is_compared_copy(record) &&
	     !kept_buffer_number(&log->kept_data, record_sequence(bytes))))
		return true;
	for (size_t at = RECORD_HEADER_SIZE; span_holds(bytes, at, POINTER_SIZE); at++)
		if (le64(bytes.data + at) - lowest < extent)
			look_up(p, record, le64(bytes.data + at), at);
	for (size_t i = 1; i < record->fields.len; i++) {
		const struct field *high = &record->fields.at[i], *low = high - 1;

		if (low->len == HALF_POINTER && high->len == HALF_POINTER)
			look_up(p, record,
				(uint64_t)le32(bytes.data + high->at) << 32 |
					le32(bytes.data + low->at),
				low->at);
	}
	return true;
}

static bool search_batch(void *context, const struct log_piece *piece, struct mut_span batch,
			 uint64_t offset, struct error *err)
{
	struct piece_search *p = piece->state;

	p->search = context;
	p->process = piece->process;

	size_t count = p->search->logs[p->process].places.len;
	if (count && !p->is_named && !(p->is_named = alloc_array(count, sizeof(bool), err)))
		return false;
	return !count ||
	       records_decode(&p->search->index->processes[p->process].log.events, mut_view(batch),
			      offset,
			      (struct record_visitor){ .each = search_record, .context = p }, err);
}

static bool gather_piece(void *context, const struct log_piece *piece, struct error *err)
{
	const struct variable_places *log =
		&((struct variable_search *)context)->logs[piece->process];
	const struct piece_search *p = piece->state;

	(void)err;
	for (size_t i = 0; p->is_named && i < log->places.len; i++)
		log->is_named[i] |= p->is_named[i];
	return true;
}

static void piece_search_free(void *state)
{
	free(((struct piece_search *)state)->is_named);
}

static bool list_places(const struct log_index *log, struct variable_places *found,
			struct error *err)
{
	vec_each(variable, &log->variables)
		if (!ranges_add(&found->places, variable->host, variable->host != 0, err) ||
		    !ranges_add(&found->places, variable->device.from,
				variable->device.to - variable->device.from, err))
			return false;
	ranges_join(&found->places);
	return (found->is_named = alloc_array(found->places.len, sizeof(bool), err)) != NULL;
}

static bool is_named(const struct variable_places *found, uint64_t address)
{
	size_t i = ranges_after(&found->places, address);

	return i < found->places.len && found->places.at[i].from <= address && found->is_named[i];
}

/* Replay goes by names, and one name may be registered several times. */
static bool list_idle(struct log_index *log, const struct variable_places *found, struct error *err)
{
	struct table used = { 0 };
	bool ok = true;

	vec_each(variable, &log->variables)
		if (ok &&
		    (is_named(found, variable->host) || is_named(found, variable->device.from)))
			ok = table_insert(&used, SPAN_OF_OBJECT(variable->name), err);
	vec_each(lookup, &log->lookups) {
		struct digest name = digest_of(lookup->name);

		if (ok && lookup->use == USE_VARIABLE && !table_has(&used, SPAN_OF_OBJECT(name)))
			ok = table_insert(&log->idle_variables, lookup->name, err);
	}
	table_free(&used);
	return ok;
}

bool find_idle_variables(struct index *index, unsigned threads, struct error *err)
{
	size_t count = index->capture->processes.len;
	struct variable_search search = { .index = index,
					  .logs = alloc_array(count, sizeof *search.logs, err) };
	struct log_reader reader = { .context = &search,
				     .state_size = sizeof(struct piece_search),
				     .batch = search_batch,
				     .gather = gather_piece,
				     .free_state = piece_search_free };
	bool ok = search.logs, has_any = false;

	for (size_t i = 0; ok && i < count; i++) {
		ok = list_places(&index->processes[i].log, &search.logs[i], err);
		has_any |= search.logs[i].places.len != 0;
	}
	ok = ok && (!has_any || logs_read(index, threads, &reader, err));
	for (size_t i = 0; search.logs && i < count; i++) {
		struct log_index *log = &index->processes[i].log;

		ok = ok && (log_has_unknown_records(log) || list_idle(log, &search.logs[i], err));
		free(search.logs[i].places.at);
		free(search.logs[i].is_named);
	}
	free(search.logs);
	return ok;
}
