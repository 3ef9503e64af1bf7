/* SARIF 2.1.0, with one result for each kind in each file. */
#include "base/version.h"
#include "report/json_out.h"
#include "report/words.h"

/* GitHub rejects a run of more than 25,000 results or 10 MB gzipped, and shows only 5,000. */
#define RESULTS_MOST 5000
#define NOTIFICATIONS_MOST 1000
#define SCHEMA \
	"https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/" \
	"sarif-schema-2.1.0.json"

enum level { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE, LEVEL_COUNT };

static const char *const level_names[] = { "error", "warning", "note" };

struct sarif {
	json_t *results[LEVEL_COUNT]; /* so that notes never crowd out errors */
	json_t *notifications;
	uint64_t omitted;
	bool failed;
};

static struct sarif *state_of(struct report *report)
{
	struct error ignored;

	if (!report->sarif && (report->sarif = alloc_array(1, sizeof *report->sarif, &ignored))) {
		for (size_t i = 0; i < LEVEL_COUNT; i++)
			report->sarif->results[i] = json_array();
		report->sarif->notifications = json_array();
	}
	report->broken |= !report->sarif;
	return report->sarif;
}

static void notify(struct sarif *sarif, const char *level, const char *text)
{
	if (json_array_size(sarif->notifications) < NOTIFICATIONS_MOST)
		sarif->notifications = json_appended(sarif->notifications,
						     json_pack("{ss s{so}}", "level", level,
							       "message", "text", json_text(text)));
}

static size_t add_to_uri(struct line *uri, size_t at, const char *text)
{
	for (; *text && at < sizeof uri->text - 4; text++)
		at += (size_t)snprintf(
			uri->text + at, 4,
			is_alnum((uint8_t)*text) || is_one_of((uint8_t)*text, "/-._~") ? "%c"
										       : "%%%02X",
			(uint8_t)*text);
	return at;
}

/* Only a folder's files have addresses of their own. */
static struct line uri_of(const struct outcome *o, size_t file)
{
	const char *name = file_name(o->plan, file);
	struct line uri = { "file://" };
	size_t at = add_to_uri(&uri, *o->input == '/' ? strlen(uri.text) : 0, o->input);

	if (o->plan->capture.tree.type == TREE_FOLDER && *name != '(')
		add_to_uri(&uri, span_ends(span_of(o->input), "/") ? at : add_to_uri(&uri, at, "/"),
			   name);
	return uri;
}

static void add_result(struct sarif *sarif, const struct outcome *o, const struct sighted *first,
		       uint64_t count)
{
	const struct finding *f = first->finding;
	enum level level = f->action == ACTION_UNCHECKED         ? LEVEL_WARNING
			   : finding_is_open(o->plan, f->action) ? LEVEL_ERROR
								 : LEVEL_NOTE;
	char message[2 * sizeof(struct line)];

	if (json_array_size(sarif->results[level]) == RESULTS_MOST) {
		sarif->omitted++;
		return;
	}
	snprintf(message, sizeof message, "%s (%s): %s; the first is in %s%s%s%s%s",
		 kind_table[f->kind].meaning, finding_state(o->plan, f->action),
		 label_of(count, "place", "places").text, finding_place(o->plan, first).text,
		 f->why ? "; " : "", f->why ? f->why : "", f->value ? "; value: " : "",
		 f->value ? f->value : "");
	sarif->results[level] = json_appended(
		sarif->results[level],
		json_pack(
			"{ss si ss s{so} s[{s{s{ss} s{si}}}] s{ss so so}}", "ruleId",
			kind_table[f->kind].name, "ruleIndex", f->kind, "level", level_names[level],
			"message", "text", json_text(message), "locations", "physicalLocation",
			"artifactLocation", "uri", uri_of(o, first->file).text, "region",
			"startLine", 1, "properties", "action", finding_state(o->plan, f->action),
			"count", json_count(count), "fingerprint",
			json_text(
				first->image
					? digest_text(image_fingerprint(first->image, f->kind)).text
					: NULL)));
}

struct group {
	struct sighted first;
	uint64_t count;
};

void sarif_outcome(struct report *report, const struct outcome *outcome)
{
	struct sarif *sarif = state_of(report);
	struct finding_cursor cursor = { 0 };
	struct sighted s;

	if (sarif && outcome->error) {
		sarif->failed = true;
		notify(sarif, "error", outcome->error);
	}
	for (bool more = sarif && outcome->plan && plan_next_finding(outcome->plan, &cursor, &s);
	     more;) {
		struct group groups[(size_t)KIND_COUNT * ACTION_COUNT] = { { { 0 } } };

		for (size_t file = s.file; more && s.file == file;
		     more = plan_next_finding(outcome->plan, &cursor, &s)) {
			struct group *group =
				&groups[s.finding->kind * ACTION_COUNT + s.finding->action];

			group->first = group->count ? group->first : s;
			group->count += s.finding->count;
		}
		for (size_t i = 0; i < COUNT_OF(groups); i++)
			if (groups[i].count)
				add_result(sarif, outcome, &groups[i].first, groups[i].count);
	}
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
	json_t *all = json_array(), *result;
	size_t i;

	for (size_t level = 0; level < LEVEL_COUNT; level++) {
		if (!sarif->results[level])
			all = json_appended(all, NULL);
		json_array_foreach(sarif->results[level], i, result)
		{
			if (json_array_size(all) < RESULTS_MOST)
				all = json_appended(all, json_incref(result));
			else
				sarif->omitted++;
		}
		json_decref(sarif->results[level]);
	}
	return all;
}

void sarif_end(struct report *report, struct ending ending)
{
	struct sarif *sarif = state_of(report);
	char omitted[128];

	if (!sarif)
		return;

	json_t *results = take_results(sarif);
	snprintf(omitted, sizeof omitted,
		 "%s left out to stay within upload limits; the JSON report has all",
		 label_of(sarif->omitted, "result is", "results are").text);
	if (sarif->omitted)
		notify(sarif, "warning", omitted);
	if (ending.error)
		notify(sarif, "error", ending.error);
	vec_each(acceptance, &report->policy->acceptances)
		if (!acceptance->used)
			notify(sarif, "warning", acceptance_warning(acceptance).text);
	json_put(report, "",
		 json_pack("{ss ss s[{s{s{ss ss so}} s[{sb si so}] so}]}", "$schema", SCHEMA,
			   "version", "2.1.0", "runs", "tool", "driver", "name", "hrrscrub",
			   "version", HRRSCRUB_VERSION, "rules", rules(), "invocations",
			   "executionSuccessful", !sarif->failed && !ending.error, "exitCode",
			   verdict_exit_code(ending.verdict), "toolExecutionNotifications",
			   sarif->notifications, "results", results));
	fputc('\n', report->out);
	free(sarif);
}
