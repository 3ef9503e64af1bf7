/* Reads each events.bin for its findings, and for how it uses the stored files. */
#include "base/activity.h"
#include "base/workers.h"
#include "engine/event_log.h"

struct indexer {
	uint8_t reported[(UINT16_MAX + 1) / 8]; /* ids of unknown layout */
};

static bool survey_one(struct task task, struct error *err)
{
	struct plan *plan = task.context;
	const struct process *process = &plan->capture.processes.at[task.index];

	return !process->events || events_survey(&plan->capture.tree, process,
						 &plan->processes[task.index].events, err);
}

bool survey_events(struct plan *plan, struct error *err)
{
	return workers_run(plan->job.resources.threads, plan->capture.processes.len, survey_one,
			   NULL, plan, err);
}

static void note_reference(struct log_pass *pass, const struct field *field)
{
	size_t target = record_reference(pass->events, &pass->record, field);

	if (target == SIZE_MAX)
		pass->process->missing_files += !span_is_zero(field_bytes(&pass->record, field));
	else if (field->type == FIELD_DATA)
		pass->plan->files[target].uses |= USED_AS_DATA;
	else
		pass->plan->files[target].uses |=
			pass->plan->capture.places[target].store == field_store(field)
				? USED_AS_CODE
				: USED_TWIN;
}

static void note_strays(struct log_pass *pass, uint64_t offset)
{
	for (size_t at = 0; (at = next_stray(pass, at)) < pass->record.bytes.len; at += HASH_SIZE) {
		if (!pass->process->first_stray)
			pass->process->first_stray = offset + at;
		for (enum store store = 0; store < STORE_COUNT; store++) {
			size_t target = process_find(pass->events->process, store,
						     hash_at(pass->record.bytes.data + at));

			if (target != SIZE_MAX)
				pass->plan->files[target].uses |=
					pass->in_tail ? USED_TWIN : USED_STRAY;
		}
	}
}

static bool report_unknown(struct log_pass *pass, uint64_t offset)
{
	struct indexer *indexer = pass->context;
	unsigned id = record_id(pass->record.bytes);
	struct sighting seen = { KIND_UNKNOWN_VERSION, REMEDY_NONE, offset,
				 pass->record.bytes.len };

	if (indexer->reported[id / 8] >> id % 8 & 1)
		return true;
	indexer->reported[id / 8] |= (uint8_t)(1 << id % 8);
	seen.why = arena_printf(&pass->ins.found->text, pass->ins.err,
				"call %u has a layout that the tables lack", id);
	return seen.why && inspection_report_fixed(&pass->ins, seen);
}

static bool index_record(struct log_pass *pass, uint64_t offset)
{
	vec_each(field, &pass->record.fields) {
		if (field_is_hash(field))
			note_reference(pass, field);
		pass->process->argument_bytes += field->type == FIELD_ARGUMENT ? field->len : 0;
		pass->process->name_bytes +=
			field->type == FIELD_NAME
				? span_string(field_bytes(&pass->record, field)).len
				: 0;
	}
	note_strays(pass, offset);
	return (pass->record.understood || pass->in_tail || report_unknown(pass, offset)) &&
	       record_inspect(&pass->ins, &pass->plan->identifiers, &pass->record, offset);
}

static bool report_version(struct log_pass *pass)
{
	struct sighting seen = { KIND_UNKNOWN_VERSION, REMEDY_NONE, 4, 2 };

	seen.why = arena_printf(&pass->ins.found->text, pass->ins.err,
				"version %u is newer than %u, and was read by record shape",
				pass->events->version, version_newest());
	return seen.why && inspection_report_fixed(&pass->ins, seen);
}

static bool index_process(struct task task, struct error *err)
{
	struct plan *plan = task.context;
	const struct process *process = &plan->capture.processes.at[task.index];
	struct log_pass pass = log_pass_start(plan, task.index);
	struct indexer indexer = { { 0 } };
	bool edit;

	vec_each(object, &process->stores[STORE_CODE_OBJECTS]) {
		size_t twin = process_find(process, STORE_BLOBS, object->hash);

		if (twin != SIZE_MAX)
			plan->files[twin].uses |= USED_TWIN;
	}
	if (!process->events)
		return true;

	size_t file = plan_index(plan, process->events);
	pass.each = index_record;
	pass.context = &indexer;
	bool ok = inspection_of_file(plan, file, &pass.work, &pass.ins, err) &&
		  (pass.events->known || report_version(&pass)) &&
		  (!pass.events->tail ||
		   inspection_report(&pass.ins, tail_sighting(pass.events), &edit)) &&
		  log_pass_run(&pass, err);
	plan->files[file].fate = pass.ins.edits ? FATE_CHANGED : FATE_COPIED;
	return ok;
}

bool inspect_events(struct plan *plan, struct error *err)
{
	uint64_t total = 0;

	vec_each(process, &plan->capture.processes)
		total += process->events ? process->events->size : 0;
	activity_begin("reading events", total);
	return workers_run(plan->job.resources.threads, plan->capture.processes.len, index_process,
			   NULL, plan, err);
}

bool follow_references(struct plan *plan, struct error *err)
{
	for (size_t i = 0; i < plan_file_count(plan); i++) {
		const struct file_plan *file = &plan->files[i];
		uint32_t number = plan->capture.places[i].process;

		if (plan->capture.places[i].role != ROLE_STORED || file->fate == FATE_COPIED ||
		    !file->uses || !plan->capture.processes.at[number].events)
			continue;

		size_t log = plan_index(plan, plan->capture.processes.at[number].events);
		struct sighting seen = {
			KIND_UNKNOWN_VERSION, REMEDY_NONE, plan->processes[number].first_stray,
			HASH_SIZE,
			.why = "a changed file's hash is in a field of unknown meaning; it is "
			       "updated, but a size beside it is not"
		};
		struct inspection ins;
		plan->files[log].fate = FATE_CHANGED;
		if (file->uses & USED_STRAY && !(inspection_of_file(plan, log, NULL, &ins, err) &&
						 inspection_report_fixed(&ins, seen)))
			return false;
	}
	return true;
}
