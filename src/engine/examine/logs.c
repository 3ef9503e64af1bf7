/* The findings that concern a log as a whole, or follow from what its references become. */
#include "engine/examine/steps.h"
#include "engine/fates.h"

typedef bool log_step(struct examination *e, size_t file, const struct log_index *log,
		      struct error *err);

static bool each_log(struct examination *e, log_step *step, struct error *err)
{
	for (size_t i = 0; i < e->index->capture->processes.len; i++) {
		const struct entry *entry = e->index->capture->processes.at[i].events;
		const struct process_index *process = &e->index->processes[i];

		if (entry && !process->goes &&
		    !step(e, index_file(e->index, entry), &process->log, err))
			return false;
	}
	return true;
}

static bool add_unknown(struct examination *e, size_t file, struct range where, const char *why,
			struct error *err)
{
	return why && add_finding(e, file,
				  (struct finding){ .kind = KIND_UNKNOWN_VERSION,
						    .offset = where.from,
						    .size = where.to - where.from,
						    .why = why },
				  err);
}

/* Where the tables that fit a log disagree on something that this job relies on. */
static bool examine_disputes(struct examination *e, size_t file, const struct log_index *log,
			     struct error *err)
{
	const struct {
		bool matters;
		const char *about;
	} disputes[DISPUTE_COUNT] = {
		[DISPUTE_PRIVATE] = { true, "holds an identifier, a handle or a path" },
		[DISPUTE_BUFFER] = { selection_withholds(e->selection), "names a buffer" },
		[DISPUTE_STREAM_CAPTURE] = { e->job->policy->cut.has_until &&
						     e->job->policy->cut.until <
							     log->events.last_sequence,
					     "begins or ends a stream capture" },
	};

	for (enum dispute i = 0; i < DISPUTE_COUNT; i++)
		if (disputes[i].matters && log->events.disputed[i].to &&
		    !add_unknown(e, file, log->events.disputed[i],
				 arena_printf(&e->text, err,
					      "no launch shows how its calls are numbered, and the "
					      "tables disagree on whether this one %s",
					      disputes[i].about),
				 err))
			return false;
	return true;
}

static bool examine_version(struct examination *e, size_t file, const struct log_index *log,
			    struct error *err)
{
	const struct numbering *numbering = &log->events.numbering;
	const struct range version = { 4, 6 };

	if (numbering->version && !numbering->known &&
	    !add_unknown(e, file, version,
			 arena_printf(&e->text, err,
				      "version %u is newer than %u, and was read by record shape",
				      numbering->version, version_newest()),
			 err))
		return false;
	if (numbering->is_old && !numbering->table &&
	    !add_unknown(e, file, version, "its launches have an id that no table gives them", err))
		return false;
	vec_each(call, &log->unknown_calls)
		if (!add_unknown(e, file, call->first,
				 arena_printf(&e->text, err,
					      "call %u has a layout that the tables lack",
					      call->id),
				 err))
			return false;
	return examine_disputes(e, file, log, err);
}

static bool examine_end(struct examination *e, size_t file, const struct log_index *log,
			struct error *err)
{
	const struct events *events = &log->events;
	uint64_t size = index_entry(e->index, file)->size, kept = EVENTS_HEADER_SIZE;

	if (!log->cut.drops_records)
		return !events->tail || add_finding(e, file, tail_finding(events), err);
	for (size_t i = 0; i < events->piece_count; i++)
		kept += log->piece_bytes[i];

	/* Threads write out of order, so a record from before the cut may lie in the tail. */
	bool has_gap = log->records && log->records != log->cut.last - events->first_sequence + 1;
	if (has_gap && events->tail == TAIL_CORRUPT &&
	    !add_finding(e, file, tail_finding(events), err))
		return false;
	return add_choice(
		e, file,
		(struct choice){ .type = CHOICE_RECORDS, .offset = kept, .size = size - kept },
		err);
}

static bool examine_names(struct examination *e, size_t file, const struct log_index *log,
			  struct error *err)
{
	vec_each(lookup, &log->lookups) {
		struct choice name = { .type = CHOICE_NAME_IN_RECORD,
				       .offset = lookup->offset,
				       .size = lookup->name.len };

		if (name_alias(e, lookup->use, lookup->name).len && !add_choice(e, file, name, err))
			return false;
	}
	return true;
}

static bool examine_log(struct examination *e, size_t file, const struct log_index *log,
			struct error *err)
{
	e->files[file].coverage = COVERAGE_READ;
	return examine_version(e, file, log, err) && examine_end(e, file, log, err) &&
	       examine_names(e, file, log, err);
}

bool examine_logs(struct examination *e, struct error *err)
{
	return search_records(e, err) && each_log(e, examine_log, err);
}

static bool examine_log_references(struct examination *e, size_t file, const struct log_index *log,
				   struct error *err)
{
	vec_each(reference, &log->references) {
		enum reference_fate fate = reference_fate(e, log, reference);
		struct range where = { reference->offset, reference->offset + HASH_SIZE };
		bool file_goes = reference->file != NO_FILE && e->files[reference->file].goes;
		struct choice hash = { .type = CHOICE_BUFFER_HASH,
				       .offset = where.from,
				       .size = HASH_SIZE };

		if (fate != REFERENCE_STAYS && reference->use == USE_UNKNOWN &&
		    !add_unknown(e, file, where,
				 "a changed file's hash is in a field of unknown meaning; it is "
				 "updated, but a size beside it is not",
				 err))
			return false;
		if ((fate == REFERENCE_GETS_EMPTY ||
		     (fate == REFERENCE_CLEARED && reference->use == USE_EXPECTED && !file_goes)) &&
		    !add_choice(e, file, hash, err))
			return false;
	}
	return true;
}

bool examine_references(struct examination *e, struct error *err)
{
	return each_log(e, examine_log_references, err);
}
