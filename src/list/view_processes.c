/* How each process ended. */
#include "base/demangle.h"
#include "capture/manifest.h"
#include "list/readable.h"
#include "list/views.h"

/* The value of the manifest's first "complete"; empty if it has none. */
static struct span completeness(const struct manifest *manifest)
{
	for (size_t i = 0; i + 1 < manifest->tokens.len; i++) {
		const struct token *token = &manifest->tokens.at[i];

		if (token->meaning == MEANING_KEY && span_is(token->text, "complete"))
			return token[1].text;
	}
	return span_of("");
}

/* HRR's crash handler writes a manifest and no trailer; a killed process writes neither. The
 * manifest is asked first, since hrrscrub 0.2.0 added a trailer to each log that it cut. Logs of
 * the oldest version never have a trailer. */
static enum process_end end_of(const struct manifest *manifest, const struct events *events)
{
	struct span complete = completeness(manifest);

	if (!manifest->is_whole && !complete.len)
		return PROCESS_KILLED;
	if (span_is(complete, "false"))
		return PROCESS_CRASHED;
	return events->has_trailer || events->numbering.version == OLDEST_VERSION ? PROCESS_FINISHED
										  : PROCESS_CRASHED;
}

static bool name_last_kernel(const struct lister *l, struct span name,
			     struct listed_process *listed, struct error *err)
{
	bool asked = l->request->views & VIEW_PROCESSES || l->request->policy->rules.want_values;
	struct buf plain = { 0 };

	if (!name.len || !asked)
		return true;
	if (demangle(name, &plain, err))
		listed->last_kernel = safe_copy(&l->listing->text, buf_span(&plain), err);
	buf_free(&plain);
	return listed->last_kernel != NULL;
}

static bool list_process(const struct lister *l, size_t number, struct error *err)
{
	const struct capture *capture = l->index->capture;
	const struct process *process = &capture->processes.at[number];
	const struct log_index *log = &l->index->processes[number].log;
	struct manifest manifest = { 0 };
	struct listed_process listed = {
		.name = safe_copy(&l->listing->text,
				  span_of(*process->folder ? process->folder : "."), err),
		.pid = l->index->processes[number].pid,
		.events_version = log->events.numbering.version,
		.records = log->records,
		.last_event = log->cut.drops_records ? log->cut.last : log->events.last_sequence,
		.last_launch = log->last_launch,
	};
	bool ok = listed.name && name_last_kernel(l, log->last_kernel, &listed, err);

	if (ok && process->manifest)
		ok = manifest_load(&capture->tree, process->manifest,
				   &l->request->policy->rules.limits, &manifest, err);
	listed.end = end_of(&manifest, &log->events);
	if (log->events.tail == TAIL_CORRUPT)
		l->unreadable[index_file(l->index, process->events)] = true;
	manifest_free(&manifest);
	return ok && vec_push(&l->listing->processes, err, listed);
}

bool list_processes(const struct lister *l, struct error *err)
{
	for (size_t i = 0; i < l->index->capture->processes.len; i++)
		if (!list_process(l, i, err))
			return false;
	return true;
}
