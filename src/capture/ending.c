#include "capture/ending.h"

#include "capture/manifest.h"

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

bool process_end_of(const struct tree *tree, const struct process *process,
		    const struct events *events, const struct limits *limits,
		    enum process_end *end_ret, struct error *err)
{
	struct manifest manifest = { 0 };
	bool ok = !process->manifest ||
		  manifest_load(tree, process->manifest, limits, &manifest, err);

	*end_ret = end_of(&manifest, events);
	manifest_free(&manifest);
	return ok;
}

const char *process_end_name(enum process_end end)
{
	static const char *const names[] = {
		[PROCESS_FINISHED] = "finished",
		[PROCESS_CRASHED] = "crashed",
		[PROCESS_KILLED] = "killed",
	};

	return names[end];
}
