/* The receiver's note may say only what an earlier one did, and what the options give up. Results
 * of release 0.2.0 have none, so only `reduce`'s must have one. */
#include "compare/session.h"

static unsigned bit_if(bool holds, enum note_change change)
{
	return (unsigned)holds << change;
}

/* Whether these were really given up, the other stages do not tell. */
static unsigned possible_changes(const struct session *s)
{
	const struct rules *rules = &s->policy->rules;

	return bit_if(withholds_buffers(s), NOTE_BUFFERS) |
	       bit_if(rules_allow(rules, on_request(KIND_ARGUMENT)), NOTE_ARGUMENTS) |
	       bit_if(rules_allow(rules, on_request(KIND_TIMING)), NOTE_TIMING) |
	       bit_if(s->request->map != NULL, NOTE_NAMES);
}

static void add_process(const struct process_pair *process, struct note *note)
{
	struct expected_fault *fault = &note->fault;

	note->changes |= bit_if(process->must_go, NOTE_PROCESSES);
	if (process->must_go || !process->old->events)
		return;
	note->changes |= bit_if(process->is_cut, process->kept.count ? NOTE_EVENTS : NOTE_CUT);
	note_add_process(note, process->old, process->events.numbering.version);
	if (!fault->kind || fault->event == NO_FAULT_EVENT)
		return;
	if (!process_keeps(process, fault->event))
		*fault = (struct expected_fault){ 0 };
	else if (process->kept.count)
		fault->event = counted_place_of(&process->kept, fault->event);
}

static bool same_text(const struct note *a, const struct note *b)
{
	return strcmp(note_text(a).text, note_text(b).text) == 0;
}

bool compare_notes(struct session *s, struct error *err)
{
	struct note *old = &s->old_note, new;

	if (!note_load(s->old, old, err) || !note_load(s->new, &new, err))
		return false;
	if (!new.exists && s->policy->fault.kind && s->old->form == FORM_CAPTURE)
		return note_named_difference(s, NOTE_NAME, "is missing, or is no note", err);
	if (!new.exists)
		return true;

	size_t file = file_of(s->new, note_entry(s->new));
	struct note expected = { .changes = old->changes | (new.changes &possible_changes(s)),
				 .fault = s->policy->fault.kind ? s->policy->fault : old->fault };
	s->is_paired[file] = s->has_new_note = true;
	for (size_t i = 0; i < s->old->processes.len; i++)
		add_process(&s->processes[i], &expected);

	/* A note that has nothing new to say stays as it is. */
	bool is_same = old->exists && expected.changes == old->changes && !s->policy->fault.kind &&
		       same_text(old, &new);
	if (is_same || ((expected.changes || expected.fault.kind) && same_text(&expected, &new)))
		return true;
	error_set(err, ST_CORRUPT, "does not say what the options and the original call for");
	return note_difference(s, s->result, s->new, file, err);
}
