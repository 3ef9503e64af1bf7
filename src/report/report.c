#include "report/report.h"

void report_begin(struct report *report)
{
	if (report->format == FORMAT_JSON)
		json_begin(report);
}

void report_outcome(struct report *report, const struct outcome *outcome)
{
	static void (*const writers[])(struct report *,
				       const struct outcome *) = { [FORMAT_TEXT] = text_outcome,
								   [FORMAT_JSON] = json_outcome,
								   [FORMAT_SARIF] = sarif_outcome };

	writers[report->format](report, outcome);
	report->outcomes++;
	fflush(report->out);
}

bool report_end(struct report *report, struct ending ending)
{
	static void (*const writers[])(struct report *, struct ending) = {
		[FORMAT_TEXT] = text_end, [FORMAT_JSON] = json_end, [FORMAT_SARIF] = sarif_end
	};

	writers[report->format](report, ending);
	free(report->rows.at);
	arena_free(&report->text);
	if (fflush(report->out) != 0)
		return false;
	errno = ferror(report->out) ? EIO : ENOMEM;
	return !ferror(report->out) && !report->broken;
}
