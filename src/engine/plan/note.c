/* What the note tells the receiver: all that an earlier one did, and what this scrub gives up. */
#include "engine/plan/parts.h"
#include "engine/resolve.h"

/* Code that never ran costs the receiver nothing, and so is not told. */
static unsigned change_of(enum choice_type type, const struct log_index *log)
{
	switch (type) {
	case CHOICE_PROCESS:
		return 1U << NOTE_PROCESSES;
	case CHOICE_RECORDS:
		return 1U << (log && log->cut.renumbers ? NOTE_EVENTS : NOTE_CUT);
	case CHOICE_INPUT:
	case CHOICE_DOWNLOAD:
	case CHOICE_UNNAMED_BLOB:
	case CHOICE_BUFFER_HASH:
		return 1U << NOTE_BUFFERS;
	case CHOICE_ARGUMENTS:
		return 1U << NOTE_ARGUMENTS;
	case CHOICE_TIMING:
		return 1U << NOTE_TIMING;
	case CHOICE_NAME_IN_RECORD:
	case CHOICE_NAMES_IN_CODE:
	case CHOICE_NAME_IN_STRING:
		return 1U << NOTE_NAMES;
	default:
		return 0;
	}
}

static unsigned changes_of(const struct survey *survey, const struct plan *plan)
{
	unsigned changes = 0;

	for (size_t i = 0; i < index_file_count(plan->index); i++) {
		const struct findings *parts[] = { survey->code[i].found, survey->files[i].found,
						   plan->files[i].consequences };
		uint32_t process = index_place(plan->index, i).process;
		const struct log_index *log =
			process == NO_PROCESS ? NULL : &plan->index->processes[process].log;

		for (size_t n = 0; n < COUNT_OF(parts); n++)
			for (size_t k = 0; parts[n] && k < parts[n]->choices.len; k++)
				changes |= change_of(parts[n]->choices.at[k].type, log);
	}
	return changes;
}

/* A fault whose event goes is no longer to be expected. */
static void follow_event(const struct log_index *log, struct expected_fault *fault)
{
	if (!fault->kind || fault->event == NO_FAULT_EVENT)
		return;
	if (cut_keeps(&log->cut, fault->event))
		fault->event = cut_number_of(&log->cut, fault->event);
	else
		*fault = (struct expected_fault){ 0 };
}

bool plan_note(const struct survey *survey, struct plan *plan, struct error *err)
{
	const struct index *index = plan->index;
	const struct job *job = survey->job;
	const struct entry *namesake = tree_find(&index->capture->tree, NOTE_NAME);
	struct note note = { .exists = true,
			     .changes = changes_of(survey, plan),
			     .fault = job->policy->fault.kind ? job->policy->fault
							      : index->note.fault };
	struct finding in_the_way = { .kind = KIND_FOREIGN_FILE,
				      .remedy = REMEDY_FATAL,
				      .why = "the receiver's note needs its name; rename it" };

	if (!job_edits(job) || job_is_in_place(job) || index->capture->form != FORM_CAPTURE ||
	    !(note.changes || job->policy->fault.kind))
		return true;
	note.changes |= index->note.changes;
	for (size_t i = 0; i < index->capture->processes.len; i++) {
		const struct log_index *log = &index->processes[i].log;

		if (!log->events.process)
			continue;
		note_add_process(&note, log->events.process, log->events.numbering.version);
		follow_event(log, &note.fault);
	}
	plan->note = note;
	if (!namesake || index->note.exists)
		return true;

	struct planned_file *file = &plan->files[index_file(index, namesake)];
	return file->fate == FILE_LEFT_OUT ||
	       resolve_finding(&job->policy->rules, in_the_way, &file->consequences, err);
}
