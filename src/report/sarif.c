/* SARIF 2.1.0, with one result for each kind in each file. */
#include "base/version.h"
#include "report/formats.h"
#include "report/json_evidence.h"
#include "report/sarif_identity.h"
#include "report/topics.h"

/* GitHub rejects a run of more than 25,000 results or 10 MB gzipped, and shows only 5,000. */
#define RESULTS_MOST 5000
#define NOTIFICATIONS_MOST 1000
#define SCHEMA \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/" \
	"sarif-schema-2.1.0.json"

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE, LEVEL_COUNT };

static const char *const level_names[LEVEL_COUNT] = {
	[LEVEL_ERROR] = "error", [LEVEL_WARNING] = "warning", [LEVEL_NOTE] = "note"
};

struct sarif {
	json_t *results[LEVEL_COUNT]; /* so that notes never crowd out errors */
	json_t *notifications, *inputs;
	struct alert_names alerts;
	uint64_t omitted;
	bool failed;
};

/* The findings of one kind and action in one file. */
struct alert {
	struct located_finding first;
	uint64_t count;
};

void sarif_begin(struct report *report)
{
	struct error ignored;
	struct sarif *sarif = report->sarif = alloc_array(1, sizeof *sarif, &ignored);

	report->broken |= !sarif;
	if (!sarif)
		return;
	for (size_t i = 0; i < LEVEL_COUNT; i++)
		sarif->results[i] = json_array();
	sarif->notifications = json_array();
	sarif->inputs = json_array();
}

static void notify(struct sarif *sarif, enum level level, const char *text)
{
	if (json_array_size(sarif->notifications) < NOTIFICATIONS_MOST)
		sarif->notifications = json_appended(
			sarif->notifications, json_pack("{ss s{so}}", "level", level_names[level],
							"message", "text", json_text(text)));
}

static void put_error(struct paragraph *p, const char *sentence)
{
	notify(p->report->sarif, LEVEL_ERROR, sentence);
}

static void put_note(struct paragraph *p, const char *sentence)
{
	notify(p->report->sarif, LEVEL_NOTE, sentence);
}

static void join(struct paragraph *p, const char *sentence)
{
	line_add(p->context, "; %s", sentence);
}

static json_t *message_of(struct report *report, const struct result *result,
			  const struct alert *alert)
{
	const struct finding *f = &alert->first.finding;
	struct line text = { "" };
	struct paragraph message = { .report = report, .put = join, .context = &text };

	line_add(&text, "%s (%s): %s; the first is in %s", kind_table[f->kind].meaning,
		 finding_state(result, f->action), label_of(alert->count, "place", "places").text,
		 finding_place(&alert->first).text);
	topic_finding(&message, &alert->first);
	return json_pack("{so}", "text", json_text(text.text));
}

static enum level level_of(const struct result *result, enum action action)
{
	if (action == ACTION_UNCHECKED)
		return LEVEL_WARNING;
	return finding_is_open(result, action) ? LEVEL_ERROR : LEVEL_NOTE;
}

/* The location has no line: GitHub's uploader would hash the whole file for it. */
static void add_alert(struct report *report, const struct result *result, const struct alert *alert)
{
	const struct located_finding *at = &alert->first;
	const struct finding *f = &at->finding;
	enum level level = level_of(result, f->action);
	struct sarif *sarif = report->sarif;
	struct label name;

	if (json_array_size(sarif->results[level]) == RESULTS_MOST) {
		sarif->omitted++;
		return;
	}
	report->broken |= !alert_name(&sarif->alerts, at, &name);
	sarif->results[level] = json_appended(
		sarif->results[level],
		json_pack(
			"{ss si ss so s[{s{s{ss}}}] s{ss} s{ss so so so}}", "ruleId",
			kind_table[f->kind].name, "ruleIndex", f->kind, "level", level_names[level],
			"message", message_of(report, result, alert), "locations",
			"physicalLocation", "artifactLocation", "uri",
			alert_uri(result->input).text, "partialFingerprints",
			"primaryLocationLineHash", name.text, "properties", "action",
			finding_state(result, f->action), "count", json_count(alert->count), "file",
			json_text(at->file->name), "fingerprint",
			json_text(at->image
					  ? digest_text(image_fingerprint(at->image, f->kind)).text
					  : NULL)));
}

static void add_alerts(struct report *report, const struct result *result)
{
	struct result_cursor cursor = { 0 };
	struct located_finding at;

	for (bool more = result_next_entry(result, &cursor, &at); more;) {
		struct alert alerts[(size_t)KIND_COUNT * ACTION_COUNT] = { { .count = 0 } };

		for (const struct result_file *file = at.file; more && at.file == file;
		     more = result_next_entry(result, &cursor, &at)) {
			struct alert *alert =
				&alerts[at.finding.kind * ACTION_COUNT + at.finding.action];

			if (!alert->count)
				alert->first = at;
			alert->count += at.finding.count;
		}
		for (size_t i = 0; i < COUNT_OF(alerts); i++)
			if (alerts[i].count)
				add_alert(report, result, &alerts[i]);
	}
}

void sarif_result(struct report *report, const struct result *result)
{
	struct sarif *sarif = report->sarif;

	if (!sarif)
		return;
	sarif->inputs = json_appended(
		sarif->inputs,
		json_pack("{so so ss so so}", "input", json_text(result->input), "output",
			  json_text(result->output), "status", verdict_name(result->verdict),
			  "digests", json_digests(result), "still_inside",
			  json_text(result->error ? NULL : still_inside(result).text)));
	if (result->error) {
		sarif->failed = true;
		notify(sarif, LEVEL_ERROR, result->error);
	}
	topic_signature_faults(&(struct paragraph){ .report = report, .put = put_error }, result);
	add_alerts(report, result);
}

static json_t *rules(void)
{
	json_t *list = json_array();

	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		list = json_appended(
			list, json_pack("{ss s{ss} s{ss} s{ss+}}", "id", kind_table[kind].name,
					"shortDescription", "text", kind_table[kind].meaning,
					"fullDescription", "text", kind_table[kind].meaning, "help",
					"text", "At the source: ", kind_table[kind].prevention));
	return list;
}

static json_t *take_results(struct sarif *sarif)
{
	json_t *all = json_array();

	for (size_t level = 0; level < LEVEL_COUNT; level++) {
		json_t *results = sarif->results[level];

		if (!results)
			all = json_appended(all, NULL);
		for (size_t i = 0; i < json_array_size(results); i++) {
			if (json_array_size(all) < RESULTS_MOST)
				all = json_appended(all, json_incref(json_array_get(results, i)));
			else
				sarif->omitted++;
		}
		json_decref(results);
	}
	return all;
}

static void notify_of_ending(struct report *report, const struct ending *ending)
{
	struct sarif *sarif = report->sarif;
	struct line omitted = { "" }, warning;

	line_add(&omitted, "%s left out to stay within upload limits; the JSON report has all",
		 label_of(sarif->omitted, "result is", "results are").text);
	if (sarif->omitted)
		notify(sarif, LEVEL_WARNING, omitted.text);
	if (ending->error)
		notify(sarif, LEVEL_ERROR, ending->error);
	for (size_t at = 0; policy_next_warning(report->policy, &at, &warning);)
		notify(sarif, LEVEL_WARNING, warning.text);
	topic_passed_over(&(struct paragraph){ .report = report, .put = put_note },
			  &ending->passed_over);
}

void sarif_end(struct report *report, const struct ending *ending)
{
	struct sarif *sarif = report->sarif;

	if (!sarif)
		return;

	json_t *results = take_results(sarif);
	notify_of_ending(report, ending);
	json_put(report, "",
		 json_pack("{ss ss s[{s{s{ss ss so}} s[{sb si so}] s{so so} so}]}", "$schema",
			   SCHEMA, "version", "2.1.0", "runs", "tool", "driver", "name", "hrrscrub",
			   "version", HRRSCRUB_VERSION, "rules", rules(), "invocations",
			   "executionSuccessful", !sarif->failed && !ending->error, "exitCode",
			   verdict_exit_code(ending->verdict), "toolExecutionNotifications",
			   sarif->notifications, "properties", "policy",
			   json_policy(report->policy), "inputs", sarif->inputs, "results",
			   results));
	fputc('\n', report->out);
	alert_names_free(&sarif->alerts);
	free(sarif);
}
