/* SARIF 2.1.0, with one result for each kind in each file. */
#include "base/version.h"
#include "report/formats.h"
#include "report/json_out.h"
#include "report/topics.h"

#include <inttypes.h>

/* GitHub rejects a run of more than 25,000 results or 10 MB gzipped, and shows only 5,000. */
#define RESULTS_MOST 5000
#define NOTIFICATIONS_MOST 1000
#define SCHEMA \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/" \
	"sarif-schema-2.1.0.json"

enum sarif_level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE, LEVEL_COUNT };

static const char *const level_names[LEVEL_COUNT] = {
	[LEVEL_ERROR] = "error", [LEVEL_WARNING] = "warning", [LEVEL_NOTE] = "note"
};

struct sarif {
	json_t *results[LEVEL_COUNT]; /* so that notes never crowd out errors */
	json_t *notifications, *inputs;
	struct table identities; /* of the alerts so far */
	VEC(uint64_t) repeats;   /* how many alerts have each identity */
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

static void notify(struct sarif *sarif, enum sarif_level level, const char *text)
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

static enum sarif_level level_of(const struct result *result, enum action action)
{
	if (action == ACTION_UNCHECKED)
		return LEVEL_WARNING;
	return finding_is_open(result, action) ? LEVEL_ERROR : LEVEL_NOTE;
}

static size_t length_before_process(const char *path)
{
	for (const char *name = path; (name = strstr(name, "pid-")); name++)
		if ((name == path || name[-1] == '/') && is_digit((uint8_t)name[strlen("pid-")]))
			return (size_t)(name - path);
	return strlen(path);
}

/* Code scanning knows an alert by its location and its name. Both must be the same in the next
 * capture of the same program, or each run would open the old alerts anew. So the location is the
 * input's path up to its first pid-N. */
static struct line alert_uri(const char *input)
{
	struct span path = span_cut(span_of(input), 0, length_before_process(input));
	struct line uri = { "" };

	while (path.len > 1 && span_ends(path, "/"))
		path.len--;
	while (span_starts(path, "./"))
		path = span_from(path, strlen("./"));
	line_add(&uri, "%s%s", span_starts(path, "/") ? "file://" : "", path.len ? "" : ".");
	for (size_t i = 0; i < path.len; i++) {
		if (is_alnum(path.data[i]) || is_one_of(path.data[i], "/-._~"))
			line_add(&uri, "%c", path.data[i]);
		else
			line_add(&uri, "%%%02X", path.data[i]);
	}
	return uri;
}

static struct digest identity_of(const struct located_finding *at)
{
	const struct finding *f = &at->finding;
	struct digest identity = digest_of(span_of(kind_table[f->kind].name));

	if (at->image)
		identity = image_fingerprint(at->image, f->kind);
	digest_add(&identity, span_of(action_name(f->action)));
	return identity;
}

/* "<hash>:<n>", where n tells like alerts apart. No value, name or offset goes into it. */
static bool alert_name(struct sarif *sarif, const struct located_finding *at,
		       struct label *name_ret)
{
	struct digest_text hash = digest_text(identity_of(at));
	struct error err;
	size_t number;

	*name_ret = (struct label){ "" };
	if (!vec_reserve(&sarif->repeats, sarif->identities.keys.len + 1, &err) ||
	    !table_add(&sarif->identities, span_of(hash.text), &number, &err))
		return false;
	if (number == sarif->repeats.len)
		sarif->repeats.at[sarif->repeats.len++] = 0;
	snprintf(name_ret->text, sizeof name_ret->text, "%.16s:%" PRIu64, hash.text,
		 ++sarif->repeats.at[number]);
	return true;
}

/* The location has no line: GitHub's uploader would hash the whole file for it. */
static void add_alert(struct report *report, const struct result *result, const struct alert *alert)
{
	const struct located_finding *at = &alert->first;
	const struct finding *f = &at->finding;
	enum sarif_level level = level_of(result, f->action);
	struct sarif *sarif = report->sarif;
	struct label name;

	if (json_array_size(sarif->results[level]) == RESULTS_MOST) {
		sarif->omitted++;
		return;
	}
	report->broken |= !alert_name(sarif, at, &name);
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
	table_free(&sarif->identities);
	free(sarif->repeats.at);
	free(sarif);
}
