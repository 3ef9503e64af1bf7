/* What `reduce` says of the fault. */
#include "report/topics.h"
#include "result/reduction.h"

#include <inttypes.h>

/* "2 launches of 2 kernels, 8 bytes of one buffer, 12 bytes of arguments" */
static struct line left_words(const struct result *result)
{
	const struct reduction *r = result->reduction;
	const struct contents *contents = result_contents(result);
	struct line words = { "" }, buffers = buffers_left(contents);
	uint64_t arguments = contents->value_bytes;

	if (r->launches)
		line_add(&words, "%s of %s", label_of(r->launches, "launch", "launches").text,
			 label_of(r->kernels, "kernel", "kernels").text);
	else
		line_add(&words, "no launch");
	line_add(&words, ", %s, ", *buffers.text ? buffers.text : "no data in buffers");
	if (!contents->knows_values)
		line_add(&words, "all their arguments");
	else if (arguments)
		line_add(&words, "%s of arguments", label_of(arguments, "byte", "bytes").text);
	else
		line_add(&words, "no argument but pointers");
	return words;
}

void topic_fault(struct paragraph *to, const struct result *result)
{
	const struct reduction *r = result->reduction;
	struct line where = { "" };

	if (!r)
		return;
	say(to, "left, in %s of %s: %s", label_count(result->tally.after.records).text,
	    label_of(result->tally.before.records, "record", "records").text,
	    left_words(result).text);
	say(to, "in the original: %s", fault_words(r).text);
	if (r->may_be_in_graph)
		say(to, "that is the last launch in the trace; the fault may lie in a graph, which "
			"runs untraced");
	if (r->result_event != NO_FAULT_EVENT)
		line_add(&where, " at event %" PRIu64, r->result_event);
	say(to, "seen in this very %s%s, by the last of %s", r->is_folder ? "folder" : "file",
	    where.text, label_of(r->runs, "run", "runs").text);
}

void topic_fault_warnings(struct paragraph *to, const struct result *result)
{
	const struct reduction *r = result->reduction;

	if (result->verdict == VERDICT_UNFINISHED)
		say(to, "the search was stopped, so most of what is left may not be needed. To go "
			"on, reduce the result.");
	if (r->fell_back)
		say(to,
		    "the smallest candidate did not show the fault as it would be sent, so this "
		    "is a larger one.");
	if (r->why_all_events)
		say(to, "no record before the fault could be left out: %s.", r->why_all_events);
	if (r->is_weak)
		say(to,
		    "the match is weaker than for a fixed address: zeros can cause %s of their "
		    "own. So the launch keeps its arguments; --test is the way to go further.",
		    fault_kind_words(r->kind));
	if (r->is_untraced)
		say(to, "the replayer named no launch, so the same fault in another one would "
			"count too. "
			"It needs --sync-after-launch --trace-kernels to name it.");
	if (r->kind == FAULT_WRONG_DOWNLOAD)
		say(to,
		    "the recorded bytes of the download are right only for the inputs that made "
		    "them. So those inputs and their writers stay; --test can decide otherwise.");
}
