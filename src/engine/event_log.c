#include "engine/event_log.h"

#include "base/activity.h"

struct log_pass log_pass_start(struct plan *plan, size_t process)
{
	return (struct log_pass){ plan, &plan->processes[process],
				  &plan->processes[process].events };
}

struct sighting tail_sighting(const struct events *events)
{
	bool torn = events->tail == TAIL_TORN;

	return (struct sighting){ torn ? KIND_LEFTOVER : KIND_UNREADABLE,
				  torn ? REMEDY_SAFE : REMEDY_ON_REQUEST, events->whole_len,
				  events->process->events->size - events->whole_len,
				  .why = torn ? "an incomplete last record"
					      : "records behind a corrupt length" };
}

bool tail_stays(const struct plan *plan, const struct events *events)
{
	struct sighting tail = tail_sighting(events);

	return events->tail &&
	       !action_edits(rules_decide(&plan->job.policy->rules, tail.kind, tail.remedy));
}

size_t next_stray(const struct log_pass *pass, size_t from)
{
	const struct record *record = &pass->record;

	while ((from = hash_net_find(&pass->net, record->bytes, from)) < record->bytes.len) {
		struct field holder = { .type = (uint8_t)record_field_at(record, from) };

		if (!field_is_hash(&holder))
			break;
		from += HASH_SIZE;
	}
	return from;
}

static bool emit(struct log_pass *pass, struct span bytes, uint64_t offset, struct error *err)
{
	activity_advance(bytes.len);
	return !pass->emit || pass->emit(pass->context, bytes, offset, err);
}

static bool pass_piece(struct log_pass *pass, struct record_stream *stream, uint64_t offset,
		       size_t len, struct error *err)
{
	return buf_reset(&stream->buffer, len, err) &&
	       reader_read(&stream->reader, offset, buf_span(&stream->buffer), err) &&
	       (offset || emit(pass, buf_span(&stream->buffer), 0, err));
}

static bool pass_tail(struct log_pass *pass, struct record_stream *stream, struct error *err)
{
	struct sighting tail = tail_sighting(pass->events);

	if (!limit_check(&pass->ins.rules->limits, LIMIT_BUNDLE_SIZE, tail.size, err))
		return reader_blame(&stream->reader, err);
	if (!pass_piece(pass, stream, tail.offset, tail.size, err))
		return false;

	struct span bytes = buf_span(&stream->buffer);
	pass->in_tail = true;
	pass->record.bytes = bytes;
	pass->record.fields.len = 0;
	/* A torn record still has the fields that its length covers. */
	if (pass->events->tail == TAIL_TORN && bytes.len >= RECORD_HEADER_SIZE &&
	    bytes.len <= RECORD_SIZE_MAX && !record_parse(pass->events, bytes, &pass->record, err))
		return false;
	pass->record.understood = false;
	return pass->each(pass, tail.offset) && emit(pass, bytes, tail.offset, err);
}

static bool pass_records(struct log_pass *pass, struct record_stream *stream, struct error *err)
{
	do {
		if (!records_next(stream, err))
			return false;
		for (struct span rest = stream->batch; rest.len;) {
			uint64_t offset = stream->offset + (stream->batch.len - rest.len);

			if (!record_parse(pass->events, record_take(&rest), &pass->record, err) ||
			    !pass->each(pass, offset))
				return reader_blame(&stream->reader, err);
		}
		if (!emit(pass, stream->batch, stream->offset, err))
			return false;
	} while (stream->batch.len);
	return stream->offset == stream->end ||
	       (error_set(err, ST_SYSTEM, "changed while it was being read"),
		reader_blame(&stream->reader, err));
}

bool log_pass_run(struct log_pass *pass, struct error *err)
{
	struct record_stream stream;
	bool ok = hash_net_build(&pass->net, pass->events->process, err) &&
		  records_open(pass->events, &stream, err);

	if (ok) {
		ok = pass_piece(pass, &stream, 0, EVENTS_HEADER_SIZE, err) &&
		     pass_records(pass, &stream, err) &&
		     (!tail_stays(pass->plan, pass->events) || pass_tail(pass, &stream, err));
		ok = records_close(&stream, ok, err);
	}
	hash_net_free(&pass->net);
	free(pass->record.fields.at);
	workspace_free(&pass->work);
	return ok;
}
