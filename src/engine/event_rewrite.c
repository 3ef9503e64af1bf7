/* Writes each events.bin that changes: the same edits again, and every reference renamed. */
#include "base/activity.h"
#include "base/workers.h"
#include "engine/event_log.h"

/* A file that is left out loses its hash too, which would identify it. */
static bool rename_at(const struct log_pass *pass, size_t at, size_t target)
{
	if (target == SIZE_MAX || pass->plan->files[target].fate == FATE_COPIED)
		return false;
	hash_put(pass->record.bytes.data + at, pass->plan->files[target].new_hash);
	return true;
}

static void rename_references(const struct log_pass *pass)
{
	const struct record *record = &pass->record;

	for (size_t at = 0; (at = next_stray(pass, at)) < record->bytes.len; at += HASH_SIZE) {
		struct hash hash = hash_at(record->bytes.data + at);

		if (!rename_at(pass, at,
			       process_find(pass->events->process, STORE_CODE_OBJECTS, hash)))
			rename_at(pass, at, process_find(pass->events->process, STORE_BLOBS, hash));
	}
	vec_each(field, &record->fields) {
		if (!field_is_hash(field) || field->type == FIELD_DATA)
			continue;

		size_t target = record_reference(pass->events, record, field);
		uint8_t *size = record->bytes.data + field->size_at;
		/* A size of 0 has a meaning of its own. */
		if (rename_at(pass, field->at, target) && field->size_at && le64(size) &&
		    pass->plan->files[target].fate != FATE_LEFT_OUT &&
		    pass->plan->files[target].staged.size != plan_entry(pass->plan, target)->size)
			put_le(size, 8, pass->plan->files[target].staged.size);
	}
}

/* A record is inspected until a pass finds nothing, which is the proof on the bytes written. */
static bool rewrite_record(struct log_pass *pass, uint64_t offset)
{
	struct inspection *ins = &pass->ins;

	for (int round = 0; round < 2; round++) {
		findings_free(ins->found);
		if (!record_inspect(ins, &pass->plan->identifiers, &pass->record, offset))
			return false;
		if (!findings_unclean(ins->found)) {
			rename_references(pass);
			return true;
		}
	}
	return fail(ins->err, ST_SYSTEM, "the scrubbed record at offset %zu would not pass `check`",
		    offset);
}

static bool rewrite_one(struct task task, struct error *err)
{
	struct plan *plan = task.context;
	const struct entry *entry = plan->capture.processes.at[task.index].events;
	struct file_plan *file = entry ? &plan->files[plan_index(plan, entry)] : NULL;
	struct log_pass pass = log_pass_start(plan, task.index);
	struct findings scratch = { 0 };
	struct writer writer;

	if (!file || file->fate != FATE_CHANGED)
		return true;
	if (!stash_create(&plan->sink.stash,
			  tail_stays(plan, pass.events) ? entry->size : pass.events->whole_len,
			  &file->staged, &writer, err))
		return false;
	pass.ins = inspection_start(&plan->job.policy->rules, &pass.work, &scratch, err);
	pass.each = rewrite_record;
	pass.emit = writer_write;
	pass.context = &writer;

	bool ok = log_pass_run(&pass, err);
	findings_free(&scratch);
	return writer_close(&writer, ok, err);
}

bool rewrite_events(struct plan *plan, struct error *err)
{
	activity_begin("writing events", 0);
	return workers_run(plan->job.resources.threads, plan->capture.processes.len, rewrite_one,
			   NULL, plan, err);
}
