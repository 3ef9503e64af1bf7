#include "report/report.h"

#include "base/activity.h"
#include "report/formats.h"

#include <errno.h>

static const struct {
	void (*begin)(struct report *); /* may be NULL */
	void (*result)(struct report *, const struct result *);
	void (*end)(struct report *, const struct ending *);
} writers[] = {
	[FORMAT_TEXT] = { .result = text_result, .end = text_end },
	[FORMAT_JSON] = { .begin = json_begin, .result = json_result, .end = json_end },
	[FORMAT_SARIF] = { .begin = sarif_begin, .result = sarif_result, .end = sarif_end },
	[FORMAT_HTML] = { .begin = html_begin, .result = html_result, .end = html_end },
};

bool report_goes_on(struct report *report)
{
	report->broken |= activity_interrupted();
	return !report->broken;
}

void report_begin(struct report *report)
{
	if (writers[report->format].begin)
		writers[report->format].begin(report);
}

void report_result(struct report *report, const struct result *result)
{
	writers[report->format].result(report, result);
	report->results++;
	fflush(report->out);
}

bool report_end(struct report *report, const struct ending *ending)
{
	writers[report->format].end(report, ending);
	batch_free(&report->batch);
	if (fflush(report->out) != 0)
		return false;
	errno = activity_interrupted() ? EINTR : ENOMEM;
	if (ferror(report->out))
		errno = EIO;
	return !ferror(report->out) && !report->broken;
}
