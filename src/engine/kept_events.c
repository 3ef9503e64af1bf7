#include "engine/kept_events.h"

#include "capture/operands.h"

#include <inttypes.h>

struct kept_check {
	const struct log_index *log;
	struct operands operands;
	bool *is_met; /* for each part */
};

static bool check_bytes(const struct kept_part *part, uint64_t len, struct error *err)
{
	if (part->bytes.to == SIZE_MAX || part->bytes.from < len)
		return true;
	return len ? fail(err, ST_REFUSED, "there is no byte %zu; the last is %" PRIu64,
			  part->bytes.from, len - 1)
		   : fail(err, ST_REFUSED, "that is empty");
}

static bool check_buffers(const struct events *events, const struct record *record,
			  const struct kept_part *part, struct error *err)
{
	uint64_t longest = 0;

	vec_each(field, &record->fields) {
		size_t file =
			field->type == FIELD_DATA ? field_target(events, record, field) : NO_FILE;

		if (file != NO_FILE && field->use == USE_EXPECTED)
			return fail(
				err, ST_REFUSED,
				"replay compares all of a download, so it can only be kept whole");
		if (file != NO_FILE)
			longest = max_size(longest, events->tree->entries.at[file].size);
	}
	return longest ? check_bytes(part, longest, err)
		       : fail(err, ST_REFUSED, "the event has no buffer");
}

static bool check_part(struct kept_check *c, const struct record *record,
		       const struct kept_part *part, struct error *err)
{
	if (part->part == PART_ALL)
		return true;
	if (part->part == PART_BUFFERS)
		return check_buffers(&c->log->events, record, part, err);
	if (!operands_read(record, &c->operands, err))
		return false;

	size_t count = c->operands.arguments.len;
	if (part->part >= count)
		return count ? fail(err, ST_REFUSED,
				    "there is no argument %" PRIu32 "; the last is %zu", part->part,
				    count - 1)
			     : fail(err, ST_REFUSED, "the event has no arguments");

	struct range argument = c->operands.arguments.at[part->part];
	return check_bytes(part, argument.to - argument.from, err);
}

static bool check_record(void *context, const struct record *record, struct error *err)
{
	struct kept_check *c = context;
	const struct kept_data *kept = &c->log->kept_data;
	struct kept_parts parts = kept_of_event(kept, record_sequence(record->bytes));

	if (record_is_trailer(record->bytes) ||
	    !record_stays(c->log, record->bytes, record->offset))
		return true;
	vec_each(part, &parts) {
		c->is_met[part - kept->parts.at] = true;
		if (!check_part(c, record, part, err))
			return err->status == ST_REFUSED &&
			       fail_in(err, "--keep-data %s", kept_part_text(part).text);
	}
	return true;
}

static bool check_is_met(const struct log_index *log, const struct kept_part *part, bool is_met,
			 struct error *err)
{
	if (is_met)
		return true;
	if (!require_event(&log->events, "--keep-data", part->event, err))
		return false;
	error_set(err, ST_REFUSED, "--keep-data: event %" PRIu64 " is %s", part->event,
		  cut_keeps(&log->cut, part->event) ? "missing from the log"
						    : "not among those that stay");
	return tree_blame(log->events.tree, log->events.process->events, err);
}

bool check_kept_data(const struct log_index *log, struct error *err)
{
	size_t count = log->kept_data.parts.len;
	struct kept_check c = { .log = log };
	struct record_visitor visitor = { .each = check_record,
					  .context = &c,
					  .omits_arguments = true };

	if (!count)
		return true;

	bool ok = (c.is_met = alloc_array(count, sizeof *c.is_met, err)) &&
		  log_decode(&log->events, visitor, err);
	for (size_t i = 0; ok && i < count; i++)
		ok = check_is_met(log, &log->kept_data.parts.at[i], c.is_met[i], err);
	operands_free(&c.operands);
	free(c.is_met);
	return ok;
}
