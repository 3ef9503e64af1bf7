/* What ties a report to its file and its policy, as both JSON and SARIF state it. */
#include "report/json_out.h"
#include "result/reduction.h"

#include <inttypes.h>

static json_t *digest_object(const struct content_digest *digest)
{
	if (!digest->known)
		return json_null();
	return json_pack("{ss so ss}", "sha256", digest->sha256, "size", json_count(digest->size),
			 "of", digest->of_folder ? "folder" : "file");
}

json_t *json_digests(const struct result *result)
{
	return json_pack("{so so}", "input", digest_object(&result->input_digest), "output",
			 digest_object(&result->output_digest));
}

static json_t *event_number(uint64_t event)
{
	return event == NO_FAULT_EVENT ? json_null() : json_count(event);
}

json_t *json_reduction(const struct result *result)
{
	const struct reduction *r = result->reduction;
	struct label address;

	snprintf(address.text, sizeof address.text, "0x%" PRIx64, r->address);
	return json_pack("{s{ss so so so ss? so sb} so sb so so so so so}", "fault", "kind",
			 fault_kind_names[r->kind], "process", json_text(r->process), "event",
			 event_number(r->event), "result_event", event_number(r->result_event),
			 "address", r->has_address ? address.text : NULL, "kernel",
			 json_text(r->kernel), "weak_match", r->is_weak || r->is_untraced, "runs",
			 json_count(r->runs), "fell_back", r->fell_back, "events_not_chosen",
			 json_text(r->why_all_events), "records_before",
			 json_count(result->tally.before.records), "records",
			 json_count(result->tally.after.records), "launches",
			 json_count(r->launches), "kernels", json_count(r->kernels));
}

json_t *json_pattern(const struct stated_patterns *set, size_t number)
{
	const struct stated_pattern *pattern = &set->at[number - 1];

	json_t *object = json_pack("{so so}", "number", json_count(number), "name",
				   json_text(pattern->name));

	return pattern->text ? json_with(object, "text", json_text(pattern->text)) : object;
}

static json_t *patterns_of(const struct stated_patterns *set, bool redact)
{
	json_t *list = json_array();

	for (size_t i = 0; i < set->len; i++)
		if (set->at[i].redact == redact)
			list = json_appended(list, json_pattern(set, i + 1));
	return list;
}

static json_t *acceptances_of(const struct stated_policy *policy)
{
	json_t *list = json_array();

	vec_each(a, &policy->acceptances) {
		json_t *object = json_pack("{ss so so so so sb sb}", "kind",
					   kind_table[a->kind].name, "place", json_text(a->place),
					   "fingerprint", json_text(a->fingerprint), "reason",
					   json_text(a->reason), "expires", json_text(a->expires),
					   "lapsed", a->lapsed, "used", a->used);

		if (a->value)
			object = json_with(object, a->goes_by_string ? "within" : "value",
					   json_text(a->value));
		list = json_appended(list, object);
	}
	return list;
}

static json_t *processes_of(const struct stated_policy *policy)
{
	json_t *list = json_array();

	for (size_t i = 0; i < policy->process_count; i++)
		list = json_appended(list, json_count(policy->processes[i]));
	return list;
}

json_t *json_policy(const struct stated_policy *policy)
{
	return json_pack(
		"{so so so so so so so sb ss so so sb so ss? so so so}", "files",
		json_texts(&policy->files), "keep", json_kinds(policy->keep), "remove",
		json_kinds(policy->remove), "accept", json_kinds(policy->accept), "deny",
		patterns_of(&policy->patterns, false), "redact",
		patterns_of(&policy->patterns, true), "rename",
		patterns_of(&policy->renames, false), "map", policy->has_map, "buffers",
		policy->buffers, "keep_buffers_below", json_count(policy->keep_buffers_below),
		"processes", processes_of(policy), "crashed", policy->crashed, "until",
		policy->has_until ? json_count(policy->until) : json_null(), "only_events",
		policy->only_events, "keep_data", json_texts(&policy->keep_data), "max_data",
		policy->has_max_data ? json_count(policy->max_data) : json_null(), "acceptances",
		acceptances_of(policy));
}
