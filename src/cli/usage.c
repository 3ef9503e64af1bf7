#include "cli/usage.h"

#include "engine/job.h"

static bool is_dash(const char *name)
{
	return name && strcmp(name, "-") == 0;
}

static const char *packing_conflict(const struct options *o)
{
	enum packing of_name =
		o->packing ? packing_of_name(o->given[OPT_OUTPUT], NULL) : PACKING_NONE;

	return of_name && of_name != o->packing ? "--archive-format contradicts the name of OUTPUT"
						: NULL;
}

static const char *reduce_conflict(const struct options *o)
{
	const char *const *given = o->given;

	if (o->operands.len > 1)
		return "'reduce' takes one INPUT";
	if (!given[OPT_OUTPUT])
		return "say where the result goes, with -o";
	if (is_dash(o->operands.at[0]) || is_dash(given[OPT_OUTPUT]))
		return "'reduce' reads INPUT twice and works beside OUTPUT, so neither can be -";
	if (given[OPT_REPLAYER] && given[OPT_TEST])
		return "--test judges in the place of the replayer, so --replayer does not apply";
	if (is_dash(given[OPT_WRITE_POLICY]))
		return "--write-policy needs the name of a file";
	return packing_conflict(o);
}

static const char *scrub_conflict(const struct options *o)
{
	const char *const *given = o->given;
	int destinations = !!given[OPT_OUTPUT] + !!given[OPT_IN_PLACE] + !!given[OPT_OUTPUT_DIR];

	if (destinations > 1 || (!destinations && !given[OPT_DRY_RUN]))
		return "say where the result goes, with one of -o, --in-place and --output-dir";
	if (given[OPT_OUTPUT] &&
	    (o->operands.len > 1 || given[OPT_RECURSIVE] || given[OPT_FILES_FROM]))
		return "-o takes one INPUT; for several, use --output-dir or --in-place";
	if (given[OPT_BASE] && !given[OPT_OUTPUT_DIR])
		return "--base goes with --output-dir";
	if (given[OPT_ARCHIVE_FORMAT] && !given[OPT_OUTPUT])
		return "--archive-format goes with -o";
	return packing_conflict(o);
}

static const char *extract_conflict(const struct options *o)
{
	if (o->operands.len > 1)
		return "'extract' takes one INPUT";
	if (!o->given[OPT_KERNEL] && !o->given[OPT_FILE])
		return "say which code object, with --kernel or --file";
	if (!o->given[OPT_OUTPUT])
		return "say where the code object goes, with -o";
	return NULL;
}

static const char *translate_conflict(const struct options *o)
{
	if (o->operands.len)
		return "'translate' reads standard input, and takes no operand";
	if (!o->given[OPT_OUTGOING] && (o->given[OPT_DENY] || o->given[OPT_REDACT]))
		return "a --deny or --redact pattern does not apply without --outgoing";
	if (o->given[OPT_OUTGOING] && o->given[OPT_RESULT])
		return "--outgoing leaves event numbers as they are, so --result does not apply";
	return NULL;
}

static size_t count_dashes(const struct strings *names)
{
	size_t count = 0;

	vec_each(name, names)
		count += is_dash(*name);
	return count;
}

static bool has_repeated_report(const struct options *o)
{
	for (size_t i = 0; i < o->reports.len; i++)
		for (size_t k = 0; k < i; k++)
			if (strcmp(o->reports.at[i].path, o->reports.at[k].path) == 0)
				return true;
	return false;
}

static bool has_several_views(const struct options *o)
{
	static const enum option views[] = { OPT_KERNELS,   OPT_STRINGS, OPT_BUFFER_VIEW,
					     OPT_PROCESSES, OPT_EVENTS,  OPT_ADDRESS,
					     OPT_MATCH };
	size_t count = 0;

	for (size_t i = 0; i < COUNT_OF(views); i++)
		count += o->given[views[i]] != NULL;
	return count > 1;
}

const char *usage_conflict(const struct options *o)
{
	const char *const *given = o->given;
	size_t from_stdin = count_dashes(&o->operands) + count_dashes(&o->policy_paths) +
			    is_dash(given[OPT_FILES_FROM]);

	if (is_dash(given[OPT_MAP]))
		return "--map needs the name of a file";
	if (from_stdin + (o->command == COMMAND_TRANSLATE) > 1)
		return "standard input can be read only once";
	if (o->command == COMMAND_TRANSLATE)
		return translate_conflict(o);
	if (o->command == COMMAND_COMPARE && o->operands.len != 2)
		return "'compare' takes two captures: ORIGINAL and SCRUBBED";
	if (!o->operands.len && !given[OPT_FILES_FROM])
		return "no INPUT is given";
	if (o->command == COMMAND_LIST && o->operands.len > 1)
		return "'list' takes one INPUT";
	if ((given[OPT_EVENTS] || given[OPT_ADDRESS]) && has_several_views(o))
		return "--events and --address each go with no other view";
	if (o->command == COMMAND_LIST && !given[OPT_EVENTS] && !given[OPT_ADDRESS] &&
	    (given[OPT_PROCESS] || given[OPT_UNTIL] || given[OPT_ONLY_EVENTS]))
		return "--process, --until and --only-events go with --events or --address";
	if (given[OPT_NULL] && !given[OPT_FILES_FROM])
		return "-0 goes with --files-from";
	if (has_repeated_report(o))
		return "--report names the same file twice";
	if (given[OPT_WRITE_ACCEPT] && !given[OPT_REASON])
		return "--write-accept needs --reason TEXT";
	if (given[OPT_REASON] && !given[OPT_WRITE_ACCEPT])
		return "--reason goes with --write-accept";
	if (is_dash(given[OPT_WRITE_ACCEPT]))
		return "--write-accept needs the name of a file";
	if (o->command == COMMAND_EXTRACT)
		return extract_conflict(o);
	if (o->command == COMMAND_REDUCE)
		return reduce_conflict(o);
	return o->command == COMMAND_SCRUB ? scrub_conflict(o) : NULL;
}

const char *usage_policy_conflict(const struct options *o)
{
	const struct policy *policy = &o->policy;
	/* The engine would refuse every input for this reason. Say it once, before any is read. */
	const char *refusal = job_refusal(policy, o->given[OPT_IN_PLACE]);

	if (refusal && option_applies(OPT_RENAME, o->command))
		return refusal;
	if (o->command == COMMAND_TRANSLATE && !policy->map_path)
		return "'translate' needs --map FILE";
	if (policy->keep_buffers_below && !rules_remove(&policy->rules, KIND_BUFFER))
		return "--keep-buffers-below goes with --remove buffer";
	if (!rules_remove(&policy->rules, KIND_BUFFER) &&
	    !rules_remove(&policy->rules, KIND_ARGUMENT) &&
	    (policy->kept_data.parts.len || policy->has_max_data))
		return "--keep-data and --max-data go with --remove buffer or --remove argument";
	if (policy->cut.events.len && o->given[OPT_OUTPUT_DIR])
		return "--only-events names the events of one capture, so it goes with -o";
	return NULL;
}
