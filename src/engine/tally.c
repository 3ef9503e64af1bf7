/* Adds up a plan's findings and reaches its verdict. */
#include "engine/steps.h"

int verdict_exit_code(enum verdict verdict)
{
	static const int codes[] = { [VERDICT_ERROR] = 2,
				     [VERDICT_FINDINGS] = 1,
				     [VERDICT_UNCHECKED] = 3,
				     [VERDICT_PASSES] = 0,
				     [VERDICT_CLEAN] = 0 };

	return codes[verdict];
}

enum verdict verdict_worse(enum verdict a, enum verdict b)
{
	return a < b ? a : b;
}

bool plan_is_buffer(const struct plan *plan, size_t file)
{
	return plan->capture.places[file].role == ROLE_STORED &&
	       (!plan->files[file].code || plan->files[file].uses & USED_AS_DATA);
}

bool plan_next_finding(const struct plan *plan, struct finding_cursor *cursor,
		       struct sighted *sighted_ret)
{
	for (; cursor->file < plan_file_count(plan);
	     cursor->file += cursor->part, cursor->part ^= 1, cursor->next = 0) {
		const struct file_plan *file = &plan->files[cursor->file];
		const struct findings *found = cursor->part ? file->found : file->code;

		if (!found || cursor->next == found->list.len)
			continue;

		const struct finding *finding = &found->list.at[cursor->next++];
		*sighted_ret = (struct sighted){ finding, cursor->file,
						 finding->image == NO_IMAGE
							 ? NULL
							 : &found->images.at[finding->image] };
		return true;
	}
	return false;
}

static void count_files(const struct plan *plan, struct tally *t)
{
	for (size_t i = 0; i < plan_file_count(plan); i++) {
		const struct file_plan *file = &plan->files[i];

		if (plan_is_buffer(plan, i)) {
			t->buffers++;
			t->buffer_bytes += plan_entry(plan, i)->size;
		}
		if (!file->code)
			continue;
		t->code_files++;
		t->changed += file->fate == FATE_CHANGED;
		t->images += file->code->images.len;
		vec_each(image, &file->code->images) {
			t->name_bytes += image->name_bytes;
			t->debug_names += image->debug_names;
		}
	}
	for (size_t i = 0; i < plan->capture.processes.len; i++) {
		t->records += plan->processes[i].events.records;
		t->argument_bytes += plan->processes[i].argument_bytes;
		t->name_bytes += plan->processes[i].name_bytes;
		t->missing_files += plan->processes[i].missing_files;
	}
}

static enum verdict verdict_of(const struct plan *plan, const struct finding *finding)
{
	if (finding->action == ACTION_UNCHECKED)
		return VERDICT_UNCHECKED;
	if (finding->action == ACTION_FAILS || (action_edits(finding->action) && !plan_edits(plan)))
		return VERDICT_FINDINGS;
	return action_edits(finding->action) || finding->kind == KIND_BUILD_ID ? VERDICT_CLEAN
									       : VERDICT_PASSES;
}

void take_tally(struct plan *plan)
{
	const struct policy *policy = plan->job.policy;
	size_t last_file[KIND_COUNT][ACTION_COUNT] = { { 0 } };
	bool skipped_buffers = policy->buffers == BUFFERS_SKIP && policy->rules.patterns.len;
	struct sighted s;

	count_files(plan, &plan->tally);
	plan->verdict = plan->unknown_keys.len || (skipped_buffers && plan->tally.buffers)
				? VERDICT_PASSES
				: VERDICT_CLEAN;
	for (struct finding_cursor cursor = { 0 }; plan_next_finding(plan, &cursor, &s);) {
		struct sum *sum = &plan->tally.findings[s.finding->kind][s.finding->action];

		sum->count += s.finding->count;
		sum->bytes += s.finding->size;
		sum->files += last_file[s.finding->kind][s.finding->action] != s.file + 1;
		last_file[s.finding->kind][s.finding->action] = s.file + 1;
		plan->verdict = verdict_worse(plan->verdict, verdict_of(plan, s.finding));
	}
}
