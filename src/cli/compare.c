/* The `compare` command. */
#include "compare/compare.h"

#include "cli/run.h"
#include "engine/log_cut.h"
#include "engine/open.h"
#include "names/map_file.h"

static bool open_operand(const struct run *run, size_t operand, struct capture *capture_ret,
			 struct error *err)
{
	struct job job = run_job(run, PURPOSE_CHECK, run->options->operands.at[operand]);
	bool recovered;

	run_show_progress(run, job.activity, job.input, 1, 1);
	return open_input(&job, capture_ret, &recovered, err);
}

bool command_compare(struct run *run, struct error *err)
{
	const struct options *o = run->options;
	struct capture original = CAPTURE_EMPTY, scrubbed = CAPTURE_EMPTY;
	struct comparison_result comparison = { 0 };
	struct map map = { 0 };
	struct job job = run_job(run, PURPOSE_CHECK, o->operands.at[0]);
	struct compare_request request = { .old = &original,
					   .new = &scrubbed,
					   .policy = &o->policy,
					   .map = o->policy.map_path ? &map : NULL,
					   .choose_events = events_kept_by,
					   .chooser_context = &job,
					   .threads = o->resources.threads,
					   .memory = o->resources.memory };
	struct result result = { .input = o->operands.at[0], .output = o->operands.at[1] };

	if (request.map && !map_read(o->policy.map_path, &map, err)) {
		map_free(&map);
		return false;
	}
	if (open_operand(run, 0, &original, err) && open_operand(run, 1, &scrubbed, err) &&
	    compare_captures(&request, &comparison, err) && tree_unchanged(&original.tree, err) &&
	    tree_unchanged(&scrubbed.tree, err)) {
		result.verdict = comparison.differences ? VERDICT_FINDINGS : VERDICT_PASSES;
		result.comparison = &comparison;
	} else {
		result.error = err->text;
	}
	run_report(run, &result);
	comparison_free(&comparison);
	capture_close(&original);
	capture_close(&scrubbed);
	map_free(&map);
	return true;
}
