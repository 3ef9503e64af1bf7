/* The JSON report. docs/report.schema.json describes it; keys are added, and never changed. */
#include "base/version.h"
#include "report/formats.h"
#include "report/json_out.h"
#include "report/words.h"
#include "result/comparison.h"

#define FORMAT_VERSION 1

void json_begin(struct report *report)
{
	json_put_members(report, "{",
			 json_pack("{si ss ss ss}", "format_version", FORMAT_VERSION, "tool",
				   "hrrscrub", "tool_version", HRRSCRUB_VERSION, "command",
				   report->command));
	fputs(",\n\"captures\": [", report->out);
}

static const char *status_of(const struct result *result)
{
	if (result->comparison)
		return result->comparison->differences ? "differs" : "same";
	return result->listing ? "listed" : verdict_name(result->verdict);
}

void json_result(struct report *report, const struct result *result)
{
	json_put_members(report, report->results ? ",\n{" : "\n{",
			 json_pack("{so so ss si so sb}", "input", json_text(result->input),
				   "output", json_text(result->output), "status", status_of(result),
				   "exit_code", verdict_exit_code(result->verdict), "error",
				   json_text(result->error), "skipped", result->skipped));
	if (result->comparison)
		json_comparison(report, result);
	else if (result->listing)
		json_listing(report, result);
	else if (!result->error)
		json_inspection(report, result);
	fputs("}", report->out);
}

static json_t *warnings_of(const struct stated_policy *policy)
{
	json_t *warnings = json_array();
	struct line warning;

	for (size_t at = 0; policy_next_warning(policy, &at, &warning);)
		warnings = json_appended(warnings, json_text(warning.text));
	return warnings;
}

static json_t *passed_over_of(const struct report *report, const struct passed_over *passed)
{
	return json_pack("{so so so}", "left", json_texts(&passed->code), "count",
			 json_count(passed->other_count), "files",
			 report->verbose ? json_texts(&passed->others) : json_null());
}

void json_end(struct report *report, const struct ending *ending)
{
	/* After a usage error, the policy may be only half read. */
	bool has_policy = report->results || !ending->error;

	json_put(report,
		 "],\n\"policy\": ", has_policy ? json_policy(report->policy) : json_null());
	json_put_members(report, ",\n",
			 json_pack("{so so so si}", "passed_over",
				   passed_over_of(report, &ending->passed_over), "warnings",
				   warnings_of(report->policy), "error", json_text(ending->error),
				   "exit_code", verdict_exit_code(ending->verdict)));
	fputs("}\n", report->out);
}
