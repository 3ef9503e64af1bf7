/* Warnings and notes. */
#include "report/topics.h"

#include <inttypes.h>

void topic_signature_faults(struct paragraph *to, const struct result *result)
{
	vec_each(process, &result->processes)
		if (process->signature_fault)
			say(to, "%s: signature fails: %s", process->name, process->signature_fault);
}

static bool result_trims(const struct result *result)
{
	const struct amount *choices = result->tally.choices;

	return choices[CHOICE_KERNELS].count || choices[CHOICE_FUNCTIONS].count ||
	       choices[CHOICE_DATA].count;
}

/* What may have cost the fault. `reduce` has replayed its result, and so knows. */
static void say_replay_first(struct paragraph *to, const struct result *result)
{
	const struct tally *t = &result->tally;

	if (t->choices[CHOICE_INPUT].count || t->withheld.downloads.count ||
	    t->choices[CHOICE_ARGUMENTS].count)
		say(to,
		    "a fault that depends on values may not reproduce; replay the result before "
		    "sending it.");
	else if (to->report->policy->only_events && t->cut.records)
		say(to, "a fault that depends on what other records wrote or waited for may not "
			"reproduce; replay the result before sending it.");
}

void topic_warnings(struct paragraph *to, const struct result *result)
{
	const struct tally *t = &result->tally;

	if (result->unknown_key_count)
		say(to, "the manifests have %s that HRR is not known to write; read %s yourself.",
		    label_of(result->unknown_key_count, "key", "keys").text,
		    result->unknown_key_count == 1 ? "it" : "them");
	if (t->findings[KIND_UNREADABLE][ACTION_LEFT_OUT].count && result->mode != MODE_CHECK)
		say(to, "what is unreadable is left out, and replay may need it.");
	if (to->report->policy->remove & KIND_BIT(KIND_NAME) &&
	    t->findings[KIND_NAME][ACTION_MASKED].count)
		say(to, "--remove name edits strings that may be data, so a kernel may compute "
			"something else; replay the result before sending it.");
	if (result_trims(result) && (t->findings[KIND_DEBUG_INFO][ACTION_KEPT].count ||
				     t->findings[KIND_DEBUG_INFO][ACTION_ACCEPTED].count))
		say(to,
		    "the debug info that is kept still names and describes the code that goes.");
	if (t->trusts_an_index && result_has_after(result) && !result->reduction)
		say(to, "a table that stays is indexed, and one behind it goes. In rare cases an "
			"index such as table[i - 8] looks just the same; replay the result before "
			"sending it.");
	if (to->report->policy->keep_buffers_below && result->form == INPUT_CAPTURE)
		say(to, "--keep-buffers-below keeps %s (%s), and prompts are small too.",
		    label_of(t->withheld.small.count, "input", "inputs").text,
		    label_size(t->withheld.small.bytes).text);
	if (t->buffer_search == BUFFERS_SEARCHED_FOR_CODE_ONLY)
		say(to, "--buffers=scan had nothing to look for but code: the input names no GPU "
			"identifier or build folder. Scan the original, or give --deny.");
	if (result->reduction)
		topic_fault_warnings(to, result);
	else if (result_has_after(result))
		say_replay_first(to, result);
	if (t->cut.ends_before_until)
		say(to, "--until %" PRIu64 " lies past the end of the log, so it cuts nothing.",
		    to->report->policy->until);
}

static void say_processes(struct paragraph *to, const struct result *result)
{
	size_t empty = 0, without_contents = 0;

	vec_each(process, &result->processes) {
		if (process->goes)
			continue;
		empty += process->empty_log;
		without_contents += process->lacks_contents;
		if (process->cut_extended)
			say(to,
			    "the cut in %s falls inside a stream capture, and goes on to its end, "
			    "event %" PRIu64 ".",
			    process->name, process->last_event);
	}
	if (empty)
		say(to, "%s an empty events.bin, as a worker leaves that is killed early.",
		    label_of(empty, "process has", "processes have").text);
	if (without_contents)
		say(to,
		    "%s like a metadata-only capture, which stores no code or buffers and does not "
		    "replay.",
		    label_of(without_contents, "process looks", "processes look").text);
}

static void say_signature(struct paragraph *to, const struct result *result)
{
	if (result->signature == SIGNATURE_MADE)
		say(to, "the result is signed with the given key.");
	else if (result->signature == SIGNATURE_DROPPED)
		say(to, "the old signature no longer holds and is left out; --sign-key signs the "
			"result.");
	else if (result->signature == SIGNATURE_VERIFIED)
		say(to,
		    "the signature is verified with the trusted key, and so are the digests of %s.",
		    label_of(result->signed_files, "file", "files").text);
}

void topic_notes(struct paragraph *to, const struct result *result)
{
	const struct tally *t = &result->tally;

	say_processes(to, result);
	if (t->missing_files)
		say(to, "%s to files that the capture lacks.",
		    label_of(t->missing_files, "reference", "references").text);
	if (t->merged)
		say(to, "%s became equal to another and merged with it.",
		    label_of(t->merged, "file", "files").text);
	if (result_has_after(result) && to->report->policy->keep_data.len &&
	    !to->report->policy->has_max_data)
		say(to,
		    "to check the result, give --max-data %" PRIu64
		    " in the place of event numbers.",
		    kept_total(t->kept));
	if (result->note && result_has_after(result))
		say(to, "hrrscrub.txt in the result tells the receiver what has changed, and what "
			"to run.");
	say_signature(to, result);
	if (result->names_owners && result->mode == MODE_CHECK && result->form == INPUT_CAPTURE)
		say(to,
		    "the container's headers carry owners or time stamps; a scrub writes none.");
}
