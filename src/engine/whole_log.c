#include "engine/whole_log.h"

#include "base/activity.h"
#include "base/workers.h"

void whole_log_count(struct whole_log *whole, const struct record *record)
{
	whole->argument_bytes += record->omitted_bytes;
	vec_each(field, &record->fields) {
		whole->argument_bytes += field->type == FIELD_ARGUMENT ? field->len : 0;
		whole->name_bytes += field->type == FIELD_NAME ? field_name(record, field).len : 0;
	}
}

struct dropped_log {
	struct events events;
	struct whole_log *whole;
	struct file_index *files;
};

static bool count_record(void *context, const struct record *record, struct error *err)
{
	struct dropped_log *log = context;

	(void)err;
	whole_log_count(log->whole, record);
	vec_each(field, &record->fields) {
		size_t file = field_is_hash(field)
				      ? field_reference(&log->events, field,
							hash_at(record->bytes.data + field->at))
				      : NO_FILE;

		if (file != NO_FILE)
			log->files[file].cut_uses |= USE_BIT(field->use);
	}
	return true;
}

static bool count_log(struct task task, struct error *err)
{
	struct index *index = task.context;
	const struct process *process = &index->capture->processes.at[task.index];
	struct dropped_log log = { .whole = &index->processes[task.index].whole,
				   .files = index->files };
	struct record_visitor visitor = { .each = count_record,
					  .context = &log,
					  .omits_arguments = true };

	if (!index->processes[task.index].goes || !process->events)
		return true;
	if (!events_survey(&index->capture->tree, process, &log.events, err) ||
	    !log_decode(&log.events, visitor, err))
		return err->status != ST_SYSTEM && activity_continue(err);
	log.whole->records = log.events.records;
	log.whole->version = log.events.numbering.version;
	return true;
}

bool count_dropped_logs(struct index *index, unsigned threads, struct error *err)
{
	return workers_run(threads, index->capture->processes.len, count_log, NULL, index, err);
}
