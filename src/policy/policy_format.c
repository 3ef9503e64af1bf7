#include "policy/policy_format.h"

#include "base/number_list.h"
#include "policy/policy_text.h"
#include "store/path.h"

#include <jansson.h>

struct formatter {
	json_t *root;
	bool ok; /* jansson has had the memory, and has been given only UTF-8 */
};

/* These two take over `value`, which is NULL after a failure. */
static void put(struct formatter *f, json_t *object, const char *key, json_t *value)
{
	f->ok &= json_object_set_new(object, key, value) == 0;
}

static void add(struct formatter *f, const char *list, json_t *value)
{
	if (!json_object_get(f->root, list))
		put(f, f->root, list, json_array());
	f->ok &= json_array_append_new(json_object_get(f->root, list), value) == 0;
}

static void put_number(struct formatter *f, const char *key, uint64_t number)
{
	put(f, f->root, key, json_integer((json_int_t)number));
}

static void add_kinds(struct formatter *f, const char *list, kind_set kinds)
{
	for (enum kind kind = 0; kind < KIND_COUNT; kind++)
		if (kinds & KIND_BIT(kind))
			add(f, list, json_string(kind_table[kind].name));
}

static void add_pattern(struct formatter *f, const char *list, const struct pattern *pattern)
{
	add(f, list,
	    pattern->name ? json_pack("{ss ss}", "name", pattern->name, "pattern", pattern->source)
			  : json_string(pattern->source));
}

static void add_acceptance(struct formatter *f, const struct acceptance *a)
{
	json_t *object = json_pack("{ss ss ss*}", "kind", kind_table[a->kind].name, "reason",
				   a->reason, "expires", a->expires);

	if (a->form == ACCEPT_FINGERPRINT)
		put(f, object, "fingerprint", json_string(digest_text(a->fingerprint).text));
	else if (a->form == ACCEPT_PATTERN)
		put(f, object, a->goes_by_string ? "within" : "value",
		    json_string(a->value.at[0].source));
	else
		put(f, object, a->goes_by_string ? "within-digest" : "digest",
		    json_string(hidden_value_text(&a->hidden).text));
	add(f, "accept", object);
}

static void put_rules(struct formatter *f, const struct policy *policy)
{
	const struct rules *rules = &policy->rules;

	add_kinds(f, "keep", rules->keep & ~KINDS_KEPT_BY_DEFAULT);
	add_kinds(f, "remove", rules->remove);
	add_kinds(f, "accept", rules->accept);
	vec_each(acceptance, &policy->acceptances)
		add_acceptance(f, acceptance);
	vec_each(pattern, &rules->patterns)
		add_pattern(f, pattern->redact ? "redact" : "deny", pattern);
	vec_each(pattern, &policy->renames)
		add_pattern(f, "rename", pattern);
	if (policy->buffers != BUFFERS_AUTO)
		put(f, f->root, "buffers", json_string(buffer_mode_words[policy->buffers]));
}

/* `events` is the text of --only-events. */
static void put_choices(struct formatter *f, const struct policy *policy, struct span events)
{
	vec_each(pid, &policy->cut.processes)
		add(f, "process", json_integer((json_int_t)*pid));
	if (policy->cut.crashed)
		add(f, "process", json_string("crashed"));
	if (policy->cut.has_until)
		put_number(f, "until", policy->cut.until);
	if (events.len)
		put(f, f->root, "only-events", json_stringn((const char *)events.data, events.len));
	vec_each(part, &policy->kept_data.parts)
		add(f, "keep-data", json_string(kept_part_text(part).text));
	if (policy->keep_buffers_below)
		put_number(f, "keep-buffers-below", policy->keep_buffers_below);
	if (policy->has_max_data)
		put_number(f, "max-data", policy->max_data);
}

static void put_fault(struct formatter *f, struct expected_fault fault)
{
	if (!fault.kind)
		return;

	json_t *object = json_pack("{ss}", "kind", fault_kind_names[fault.kind]);
	if (fault.event != NO_FAULT_EVENT)
		put(f, object, "event", json_integer((json_int_t)fault.event));
	put(f, f->root, "fault", object);
}

/* A relative path would start at the policy file. */
static bool put_map(struct formatter *f, const char *path, struct error *err)
{
	struct arena text = { 0 };
	const char *whole = path ? path_resolve(&text, path, err) : NULL;

	if (whole)
		put(f, f->root, "map", json_string(whole));
	arena_free(&text);
	return whole || !path;
}

static bool put_text(const struct formatter *f, struct buf *text, struct error *err)
{
	char *json = f->ok ? json_dumps(f->root, JSON_INDENT(2)) : NULL;
	bool ok =
		json ? buf_append(text, span_of(json), err) && buf_append(text, span_of("\n"), err)
		     : fail(err, ST_REFUSED,
			    "a pattern or the map's path is not UTF-8, or memory ran out");

	free(json);
	return ok && (text->len <= POLICY_SIZE_MOST ||
		      fail(err, ST_LIMIT, "a policy file can have at most %s",
			   label_size(POLICY_SIZE_MOST).text));
}

bool policy_format(const struct policy *policy, struct buf *text, struct error *err)
{
	struct formatter f = { .root = json_object(), .ok = true };

	text->len = 0;

	bool ok = number_list_format(&policy->cut.events, text, err);
	put_number(&f, "version", POLICY_VERSION);
	put_rules(&f, policy);
	put_choices(&f, policy, buf_span(text));
	put_fault(&f, policy->fault);
	text->len = 0;
	ok = ok && put_map(&f, policy->map_path, err) && put_text(&f, text, err);
	json_decref(f.root);
	return ok;
}
